package routine

import (
	"encoding/json"
	"strconv"

	"github.com/hearth/hearth/kernels/timeline"
)

// AppendJSON appends the bytes that json.Marshal gives for r. Most of an artifact is dates and
// rounded numbers, and writing those by reflection would take as long as mining them.
func (r *Result) AppendJSON(b []byte) ([]byte, error) {
	e := encoder{b: b}
	e.text(`{"method":`, string(r.Method))
	e.text(`,"day_start":`, r.DayStart.String())
	if r.BoxHours != 0 {
		e.integer(`,"box_hours":`, r.BoxHours)
	}
	if r.Reason != "" {
		e.text(`,"reason":`, r.Reason)
	}
	each(&e, `,"channels":`, r.Channels, e.channel)
	return append(e.b, '}'), e.err
}

// encoder appends values, each after some punctuation that is written as it is.
type encoder struct {
	b   []byte
	err error
}

func (e *encoder) channel(c *Channel) {
	e.text(`{"channel":`, c.Channel)
	if len(c.Of) > 0 {
		each(e, `,"of":`, c.Of, func(name *string) { e.text("", *name) })
	}
	e.integer(`,"days":`, c.Days)
	e.number(`,"uses_per_day":`, c.UsesPerDay)
	each(e, `,"routines":`, c.Routines, e.routine)
	if c.Reason != "" {
		e.text(`,"reason":`, c.Reason)
	}
	each(e, `,"expected":`, c.Expected[:], func(row *[24]float64) { e.numbers("", row[:]) })
	each(e, `,"changes":`, c.Changes, func(change *Change) { e.reflected(json.Marshal(change)) })
	each(e, `,"gaps":`, c.Gaps, func(gap *timeline.Dates) {
		e.date(`{"from":`, gap.From)
		e.date(`,"to":`, gap.To)
		e.b = append(e.b, '}')
	})
	each(e, `,"unusual":`, c.Unusual, func(d *timeline.Date) { e.date("", *d) })
	each(e, `,"quiet":`, c.Quiet, func(q *QuietDay) { e.reflected(json.Marshal(q)) })
	e.b = append(e.b, '}')
}

func (e *encoder) routine(r *Routine) {
	e.text(`{"id":`, r.ID)
	e.number(`,"share":`, r.Share)
	each(e, `,"days":`, r.Days, func(d *timeline.Date) { e.date("", *d) })
	e.numbers(`,"weekdays":`, r.Weekdays[:])
	e.numbers(`,"profile":`, r.Profile)
	each(e, `,"periods":`, r.Periods, func(p *Period) { e.reflected(json.Marshal(p)) })
	e.b = append(e.b, '}')
}

func each[T any](e *encoder, before string, list []T, write func(*T)) {
	e.b = append(append(e.b, before...), '[')
	for i := range list {
		if i > 0 {
			e.b = append(e.b, ',')
		}
		write(&list[i])
	}
	e.b = append(e.b, ']')
}

func (e *encoder) reflected(text []byte, err error) {
	if e.b = append(e.b, text...); err != nil {
		e.err = err
	}
}

func (e *encoder) text(before, s string) {
	e.b = append(e.b, before...)
	e.reflected(json.Marshal(s))
}

func (e *encoder) integer(before string, n int) {
	e.b = strconv.AppendInt(append(e.b, before...), int64(n), 10)
}

func (e *encoder) date(before string, d timeline.Date) {
	b, _ := d.AppendText(append(append(e.b, before...), '"')) // it cannot fail
	e.b = append(b, '"')
}

func (e *encoder) numbers(before string, list []float64) {
	each(e, before, list, func(x *float64) { e.number("", *x) })
}

// number writes x, which rounded made, so it has at most three decimals.
func (e *encoder) number(before string, x float64) {
	thousandths := uint64(float64(x*1000) + 0.5)
	b := append(e.b, before...)
	if thousandths < 1000 {
		b = append(b, '0')
	} else {
		b = strconv.AppendUint(b, thousandths/1000, 10)
	}
	if f := thousandths % 1000; f > 0 {
		b = append(b, '.', byte('0'+f/100), byte('0'+f/10%10), byte('0'+f%10))
		for b[len(b)-1] == '0' {
			b = b[:len(b)-1]
		}
	}
	e.b = b
}
