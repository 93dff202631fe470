package timeline

// Settings correct how a log's times and values are read. The zero value finds everything from
// the data. Maps are keyed by channel.
type Settings struct {
	Timezone      string             `json:"timezone,omitempty" placeholder:"ZONE" help:"The household's zone, such as Europe/London."`
	InputTimezone string             `json:"input_timezone,omitempty" placeholder:"ZONE" help:"The zone of times written without an offset, if it is not the household's."`
	Channel       []string           `json:"channels,omitempty" sep:"none" placeholder:"NAME" help:"Use only this channel. Repeatable; * matches any text."`
	IgnoreValue   []string           `json:"ignore_values,omitempty" sep:"none" placeholder:"VALUE" help:"Drop rows with this value. Repeatable."`
	Kind          map[string]Kind    `json:"kinds,omitempty" placeholder:"CHANNEL=KIND" help:"Read a channel as switch, level, reading or category."`
	On            map[string]string  `json:"on,omitempty" placeholder:"CHANNEL=VALUE" help:"The value that means a channel is in use; all others mean off."`
	Threshold     map[string]float64 `json:"thresholds,omitempty" placeholder:"CHANNEL=NUMBER" help:"A channel is in use above this number."`
}
