package generated

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hearth/hearth/kernels/routine/score"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
)

// ReadTruth reads a file with the columns date and routine, and perhaps household and channel. It
// returns the truth by household and channel, which is "" if none is named. A routine may have any
// name, and an empty one leaves its day out. The file may be saved in any way that events may.
func ReadTruth(ctx context.Context, path, household string, order archive.DateOrder) (map[string]map[string]score.Truth, error) {
	sources, err := archive.Files(path)
	if err != nil {
		return nil, err
	}
	logs, report, err := archive.ReadAll(ctx, sources, archive.Options{
		Household: household, DateOrder: order,
		Map: map[archive.Role]string{archive.Time: "date", archive.Value: "routine"},
	})
	if errors.Is(err, archive.ErrNoHousehold) {
		return nil, fmt.Errorf("%s has no household column, and the log has several: add one, or give --household", path)
	}
	if err != nil {
		return nil, fmt.Errorf("a truth file has the columns household, channel, date and routine: %w", err)
	}
	if report.Rejected > 0 { // a score on the other days would mislead
		return nil, fmt.Errorf("%s: %s", path, report)
	}
	truths := map[string]map[string]score.Truth{}
	for _, log := range logs {
		if truths[log.Household], err = truthsOf(log); err != nil {
			return nil, fmt.Errorf("%s: household %q %w", path, log.Household, err)
		}
	}
	return truths, nil
}

func truthsOf(log *timeline.Log) (map[string]score.Truth, error) {
	truths, names := map[string]score.Truth{}, map[string][]string{}
	for i := range log.Len() {
		e := log.Event(i)
		name := strings.ToLower(strings.TrimSpace(e.Value))
		if name == "" {
			continue
		}
		if strings.EqualFold(strings.TrimSpace(e.Channel), "routine") { // the column's name, for want of a channel
			e.Channel = ""
		}
		if !slices.Contains(names[e.Channel], name) {
			names[e.Channel] = append(names[e.Channel], name)
		}
		routine := slices.Index(names[e.Channel], name)
		if routine >= score.MostRoutines {
			return nil, fmt.Errorf("has more than %d routines", score.MostRoutines)
		}
		wall := timeline.Wall(e.Time.Nanos / 1e9)
		if e.Time.Offset != timeline.NoOffset {
			wall += 60 * timeline.Wall(e.Time.Offset)
		}
		if truths[e.Channel] == nil {
			truths[e.Channel] = score.Truth{}
		}
		if before, known := truths[e.Channel][wall.Date()]; known && before != routine {
			return nil, fmt.Errorf("has two routines on %v", wall.Date())
		}
		truths[e.Channel][wall.Date()] = routine
	}
	return truths, nil
}
