package synth

import (
	"math/rand/v2"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Mixed is a fleet with something of everything. Household i is of kind i%10, which is also the
// start of its name:
//
//	family     a fridge, a kettle and a front door; weekdays and weekends
//	commuter   weekdays and weekends
//	retiree    a kettle and a hall sensor; every day alike
//	new-job    its weekday routine ends and another appears, a fifth of the dates from their end
//	traveller  sends nothing for a stretch in the middle
//	shifts     day shifts, late shifts that end after midnight, and days off, on no fixed weekdays
//	late-riser its morning moves 90 minutes later, a quarter of the dates from their end
//	irregular  no routine
//	metered    a half-hourly electricity meter; weekdays and weekends, and more in winter
//	sensors    four motion sensors, a front door, a kettle and a freezer's compressor; out on two days a week
type Mixed struct{}

// MixedKinds is the number of kinds of home in a Mixed fleet.
const MixedKinds = 10

// Draw returns the habits of household i.
func (Mixed) Draw(random *rand.Rand, i int, dates timeline.Dates) Home {
	early := time.Duration(random.IntN(13)-6) * 5 * time.Minute // each home keeps its own hours
	at := func(hour, uses float64) Period {
		return Period{
			Start: time.Duration(hour*float64(time.Hour)) + early, Length: 35 * time.Minute, Delta: 30 * time.Minute,
			Missing: 0.04 + 0.08*random.Float64(), Uses: uses,
		}
	}
	on := func(weekdays [7]float64, periods ...Period) Routine {
		return Routine{Weekdays: weekdays, Periods: periods, Strays: evenly(0.6, 7, 23)}
	}
	weekdays, weekend, daily := [7]float64{1, 1, 1, 1, 1}, [7]float64{5: 1, 6: 1}, [7]float64{1, 1, 1, 1, 1, 1, 1}
	work, rest := on(weekdays, at(7, 4), at(18.5, 6)), on(weekend, at(9.5, 4), at(13, 4), at(20.5, 4))
	days := timeline.Date(dates.Len())
	change := func(before, after Routine, date timeline.Date) []Routine {
		before.During, after.During = timeline.Dates{From: dates.From, To: date - 1}, timeline.Dates{From: date, To: dates.To}
		return []Routine{before, after}
	}

	switch i % MixedKinds {
	case 0:
		return Home{"family", []Channel{
			fridge(work, rest),
			kettle(on(weekdays, at(6.75, 1.3), at(20, 1.2)), on(weekend, at(9.25, 1.5), at(16, 1.2))),
			{Name: "front door", On: "open", Off: "closed", Duration: 15 * time.Second, Spread: 0.5,
				Routines: []Routine{on(weekdays, at(8, 2), at(17.25, 2)), on(weekend, at(11, 2), at(15, 2))}},
		}}
	case 1:
		return Home{"commuter", []Channel{fridge(work, rest)}}
	case 2:
		return Home{"retiree", []Channel{
			kettle(on(daily, at(7.5, 1.5), at(11, 1.2), at(16, 1.3))),
			{Name: "hall motion", On: "on", Off: "off", Duration: 20 * time.Second, Spread: 0.5,
				Routines: []Routine{on(daily, at(7.25, 5), at(12.5, 4), at(22, 4))}},
		}}
	case 3:
		later := on(weekdays, at(11, 4), at(22, 5))
		return Home{"new-job", []Channel{fridge(append(change(work, later, dates.To-days/5), rest)...)}}
	case 4:
		away := fridge(work, rest)
		from := dates.From + days/3 + timeline.Date(random.IntN(int(days/4)+1))
		away.Silent = []timeline.Dates{{From: from, To: from + days/15 - 1}}
		return Home{"traveller", []Channel{away}}
	case 5:
		return Home{"shifts", []Channel{fridge(
			on(daily, at(5.75, 4), at(15.5, 5)), on(daily, at(12.5, 5), at(23.75, 4)), on(daily, at(9, 4), at(19, 6)))}}
	case 6:
		lunch, supper := at(13.5, 4), at(19, 6)
		routines := change(on(daily, at(7, 4), lunch, supper), on(daily, at(8.5, 4), lunch, supper), dates.To-days/4)
		routines[1].Moved = true
		return Home{"late-riser", []Channel{fridge(routines...)}}
	case 7:
		return Home{"irregular", []Channel{fridge(Routine{Weekdays: daily, Strays: evenly(10, 0, 24)})}}
	case 8:
		atWork := on(weekdays, at(6.75, 2), at(18, 3), at(19.25, 2), at(20.5, 1.5))
		atHome := on(weekend, at(9.5, 2), at(12.5, 3), at(18.5, 2), at(20, 1.5))
		atWork.Strays, atHome.Strays = evenly(1.5, 6, 23), evenly(4, 8, 24)
		return Home{"metered", []Channel{{
			Name: "electricity (kWh)", Duration: 20 * time.Minute, Spread: 0.5, Routines: []Routine{atWork, atHome},
			Meter: &Meter{Interval: 30 * time.Minute, Base: 0.12, Draw: 1.4, Winter: 0.25},
		}}}
	default:
		in, out := [7]float64{1, 0, 1, 0, 1, 1, 1}, [7]float64{1: 1, 3: 1}
		return Home{"sensors", []Channel{
			motion("bedroom motion", on(in, at(7.25, 8), at(22.25, 8)), on(out, at(7.25, 8), at(22.25, 8))),
			motion("bathroom motion", on(in, at(7.75, 6), at(14, 3), at(21.75, 6)), on(out, at(7.75, 6), at(21.75, 6))),
			motion("kitchen motion", on(in, at(8.25, 14), at(12.5, 16), at(18, 18)), on(out, at(8.25, 14), at(18, 18))),
			motion("lounge motion", on(in, at(10.25, 10), at(15.25, 10), at(20, 12)), on(out, at(20, 12))),
			{Name: "front door", On: "open", Off: "closed", Duration: 15 * time.Second, Spread: 0.5,
				Routines: []Routine{on(in, at(11.25, 2)), on(out, at(9.25, 2), at(16.25, 2))}},
			kettle(on(in, at(8.25, 1.2), at(15, 1.2)), on(out, at(8.25, 1.2), at(17, 1.2))),
			{Name: "freezer plug", On: "on", Off: "off", Duration: 20 * time.Minute, Spread: 0.1, Every: 70 * time.Minute},
		}}
	}
}

func fridge(routines ...Routine) Channel {
	return Channel{Name: "fridge", On: "open", Off: "closed", Duration: 10 * time.Second, Spread: 0.6, Routines: routines}
}

func kettle(routines ...Routine) Channel {
	return Channel{Name: "kettle", On: "on", Off: "off", Duration: 150 * time.Second, Spread: 0.25, Routines: routines}
}

func motion(name string, routines ...Routine) Channel {
	return Channel{Name: name, On: "on", Off: "off", Duration: 20 * time.Second, Spread: 0.5, Routines: routines}
}
