package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
)

// absence is the days on which a sensor has no data, and its mean day on the others.
type absence struct {
	missing []float32 // 1 for each such day; nil if there is none
	mean    [slots]float32
}

// addSensors marks the uses of some sensors. A day on which one has no data gets its mean day, in
// step with how busy the others were: losing a sensor changes nothing, and an empty home stays empty.
func (d *days) addSensors(parts []part) {
	const doubt = 3 // uses added to both sides, so that a sensor that is seldom used says little
	var absences []absence
	expected := slices.Repeat([]float32{doubt}, len(d.dates))
	for _, p := range parts {
		a := d.addUses(p)
		total := f32.Sum(a.mean[:])
		for day := range expected {
			if a.missing == nil || a.missing[day] == 0 {
				expected[day] += total
			}
		}
		if a.missing != nil && !p.replaced {
			absences = append(absences, a)
		}
	}
	if absences == nil {
		return
	}
	d.scratch = f32.Zeros(d.scratch, d.slots.Stride)
	lanes.WeightedSum(d.scratch, d.slots, allOnes[:])
	for _, a := range absences {
		for day, usual := range expected {
			a.missing[day] *= (d.scratch[day] + doubt) / usual
		}
		for slot := range slots {
			lanes.AddWeightedSum(d.slots.Row(slot), lanes.OneRow(a.missing), a.mean[slot:slot+1])
		}
	}
}

// addUses marks the slots in which a sensor's uses began. A burst within five minutes counts once.
func (d *days) addUses(p part) (a absence) {
	d.oneUse = min(d.oneUse, p.weight)
	uses := p.UsesIn(timeline.Dates{From: d.dates[0], To: d.dates[len(d.dates)-1] + 1})
	covered, next := 0, 0
	for day, date := range d.dates {
		if !p.Covers(date) {
			if a.missing == nil {
				a.missing = make([]float32, d.slots.Stride)
			}
			a.missing[day] = 1
			continue
		}
		covered++
		start, last := d.startOf(day), -1
		for next < len(uses) && uses[next].Wall < start {
			next++
		}
		for ; next < len(uses) && uses[next].Wall < start+timeline.DaySeconds; next++ {
			d.tallies[day]++
			// A use in autumn's repeated hour can show a time before its day began.
			if slot := int(max(uses[next].Wall-start, 0) / slotSeconds); slot != last {
				d.slots.Data[slot*d.slots.Stride+day] += p.weight
				a.mean[slot] += p.weight
				last = slot
			}
		}
	}
	f32.Scale(a.mean[:], f32.Ratio(1, covered))
	return a
}

// markKnown notes the hours in which a sensor had data. A day's last hours lie on the next date.
func (d *days) markKnown(c *timeline.Channel) {
	d.known.Reset(hours, len(d.dates))
	before, after := d.known.Row(0), d.known.Row(hours-1)
	for day, date := range d.dates {
		if c.Covers(date) {
			before[day] = 1
		}
		if after[day] = before[day]; d.start > 0 && !c.Covers(date+1) {
			after[day] = 0
		}
	}
	for h := 1; h < hours-1; h++ {
		if h < hours-d.start {
			copy(d.known.Row(h), before)
		} else {
			copy(d.known.Row(h), after)
		}
	}
	// An outage seldom begins or ends at midnight. A busy sensor shows when it did.
	if f32.Mean(d.tallies[:len(d.dates)]) < hours {
		return
	}
	for day := 1; day < len(d.dates); day++ {
		if d.dates[day] > d.dates[day-1]+1 {
			d.forgetSilence(day-1, hours-1, -1)
			d.forgetSilence(day, 0, 1)
		}
	}
}

// forgetSilence marks a day's hours as unknown, from one of them in steps, until one has a use.
func (d *days) forgetSilence(day, hour, step int) {
	for ; 0 <= hour && hour < hours; hour += step {
		for slot := hour * hourSlots; slot < (hour+1)*hourSlots; slot++ {
			if d.slots.Row(slot)[day] >= d.oneUse {
				return
			}
		}
		d.known.Row(hour)[day] = 0
	}
}
