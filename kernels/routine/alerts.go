package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// Alert is a change or a quiet day.
type Alert struct {
	Key     string // the same from night to night, given the Memory; unique within the household
	Channel string
	Kind    string // a ChangeKind, or "quiet"
	Date    timeline.Date
	Text    string
	// Shared says that the whole home has the same news, which is told in place of each channel's.
	Shared bool
}

// Alerts lists the result's changes and quiet days, channel by channel.
func (r *Result) Alerts() (alerts []Alert) {
	for i := range r.Channels {
		c, home := &r.Channels[i], &r.Channels[0]
		isPart := i > 0 && home.Channel == WholeHome
		for j := range c.Changes {
			change := &c.Changes[j]
			shared := isPart && slices.ContainsFunc(home.Changes, func(whole Change) bool {
				return max(whole.Date-change.Date, change.Date-whole.Date) <= 7
			})
			alerts = append(alerts, Alert{c.Channel + "/" + change.ID, c.Channel, string(change.Kind), change.Date, c.DescribeChange(change), shared})
		}
		for _, q := range c.Quiet {
			shared := isPart && slices.ContainsFunc(home.Quiet, func(whole QuietDay) bool { return whole.Date == q.Date })
			alerts = append(alerts, Alert{c.Channel + "/quiet-" + q.Date.String(), c.Channel, "quiet", q.Date, q.Sentence(), shared})
		}
	}
	return alerts
}
