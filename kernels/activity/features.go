package activity

import (
	"math"
	"time"

	"github.com/hearth/hearth/kernels/svm"
	"github.com/hearth/hearth/kernels/timeline"
)

// The features that each sensor has in a slice. Raw has only the first.
const (
	isOn = iota
	wentOn
	wentOff
	changedJustBefore
	changedJustAfter
	changedBefore
	changedAfter
	changedLast // of all sensors, by the end of the slice
	changesNext // of all sensors, from the start of the slice
	sensorFeatures
)

// How far the changed... features reach.
const justNow, nearby = 2 * time.Minute, 10 * time.Minute

// The home's features are numbers written in unary, so that the count of bits in which two rows
// differ grows with the distance between the numbers.
const (
	gapSteps   = 7 // the quiet gap around the slice is longer than 3, 6, 12 ... 192 minutes
	leastGap   = 3 * time.Minute
	gapEdge    = 5 * time.Minute // the slice is further than this from the gap's start; from its end
	clockSteps = 6               // the time is within the half day from 00:00, 02:00 ... 10:00

	homeFeatures = gapSteps + 2 + clockSteps
)

// matrix is a day's feature matrix: a row of 0/1 features for each slice.
type matrix struct {
	day
	rows []svm.Row
}

// rows describes each of a day's slices.
func (d *diary) rows(t day) []svm.Row {
	if d.features == Raw {
		m := newMatrix(t, len(d.sensors))
		for i, s := range d.sensors {
			m.addState(i, s)
		}
		return m.rows
	}
	m := newMatrix(t, homeFeatures+sensorFeatures*len(d.sensors))
	for i, s := range d.sensors {
		m.addState(featureOf(i, isOn), s)
		for c, end := s.before(t.start), s.before(t.end); c < end; c++ {
			m.rows[t.index(s[c])].Set(featureOf(i, wentOn+c%2))
		}
		m.addChanges(featureOf(i, changedJustBefore), s, justNow, 0)
		m.addChanges(featureOf(i, changedJustAfter), s, 0, justNow)
		m.addChanges(featureOf(i, changedBefore), s, nearby, 0)
		m.addChanges(featureOf(i, changedAfter), s, 0, nearby)
	}
	m.addGaps(d.sensors)
	m.addClock(d.zone)
	return m.rows
}

func featureOf(sensor, feature int) int { return homeFeatures + sensor*sensorFeatures + feature }

func newMatrix(t day, features int) matrix {
	words := len(svm.NewRow(features))
	space := make([]uint64, words*t.slices)
	m := matrix{t, make([]svm.Row, t.slices)}
	for i := range m.rows {
		m.rows[i] = space[i*words:][:words:words]
	}
	return m
}

// set sets a feature in those of the slices first to last that the day has.
func (m matrix) set(feature, first, last int) {
	for i := max(0, first); i <= min(last, m.slices-1); i++ {
		m.rows[i].Set(feature)
	}
}

// addState marks the slices in which a sensor is on at some time.
func (m matrix) addState(feature int, s sensor) {
	for c, end := s.before(m.start)&^1, s.before(m.end); c < end; c += 2 {
		m.set(feature, m.index(s[c]), m.index(s[c+1]))
	}
}

// addChanges marks the slices with a change in them, up to back before or up to ahead after.
func (m matrix) addChanges(feature int, s sensor, back, ahead time.Duration) {
	done := -1
	for _, at := range s[s.before(m.start.Add(-back)):s.before(m.end.Add(ahead))] {
		if last := m.index(at.Add(back)); last > done {
			m.set(feature, max(done+1, m.index(at.Add(-ahead))), last)
			done = last
		}
	}
}

type change struct {
	at     timeline.Instant
	sensor int // -1 if there is no change
}

// addGaps describes the changes on either side of each slice. They are all that tells sleep from
// an empty house.
func (m matrix) addGaps(sensors []sensor) {
	lasts, nexts := m.nearestChanges(sensors)
	for i, row := range m.rows {
		last, next := lasts[i], nexts[i]
		if last.sensor >= 0 {
			row.Set(featureOf(last.sensor, changedLast))
		}
		if next.sensor >= 0 {
			row.Set(featureOf(next.sensor, changesNext))
		}
		for step := 0; step < gapSteps && next.at.Sub(last.at) > leastGap<<step; step++ {
			row.Set(step)
		}
		if m.at(i).Sub(last.at) > gapEdge {
			row.Set(gapSteps)
		}
		if next.at.Sub(m.at(i)) > gapEdge {
			row.Set(gapSteps + 1)
		}
	}
}

// nearestChanges returns the last change before each slice ends and the first from when it starts.
func (m matrix) nearestChanges(sensors []sensor) (lasts, nexts []change) {
	lasts, nexts = make([]change, m.slices), make([]change, m.slices)
	for i := range lasts {
		lasts[i], nexts[i] = change{0, -1}, change{math.MaxInt64, -1}
	}
	for k, s := range sensors {
		for _, at := range s[max(0, s.before(m.start)-1):min(len(s), s.before(m.end)+1)] {
			i := min(max(0, m.index(at)), m.slices-1)
			if at < m.end && at > lasts[i].at {
				lasts[i] = change{at, k}
			}
			if at >= m.start && at < nexts[i].at {
				nexts[i] = change{at, k}
			}
		}
	}
	for i, j := 1, m.slices-2; j >= 0; i, j = i+1, j-1 {
		if lasts[i].sensor < 0 {
			lasts[i] = lasts[i-1]
		}
		if nexts[j].sensor < 0 {
			nexts[j] = nexts[j+1]
		}
	}
	return lasts, nexts
}

func (m matrix) addClock(zone *time.Location) {
	const half = timeline.DaySeconds / 2
	for i, row := range m.rows {
		clock := timeline.WallOf(m.at(i).In(zone)).Clock()
		for step := range clockSteps {
			if since := clock - step*half/clockSteps; since >= 0 && since < half {
				row.Set(gapSteps + 2 + step)
			}
		}
	}
}
