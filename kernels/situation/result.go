package situation

import (
	"time"

	"github.com/hearth/hearth/kernels/table"
)

// Result is the analysis's part of an artifact. It holds the whole model: see [Result.Predictor].
type Result struct {
	Target   string `json:"target"`             // a channel, or a pattern of channels
	Feedback bool   `json:"feedback,omitempty"` // chances are of liking each item, and do not sum to 1
	Reason   string `json:"reason,omitempty"`   // why there are no situations
	Records  int    `json:"records"`
	HalfLife int    `json:"half_life,omitempty"` // days after which a record counts half; 0 if habits do not fade

	Fields     []Field     `json:"fields"`     // those that tell situations apart, the most telling first
	Situations []Situation `json:"situations"` // the commonest first; each record is in one
	Average    []Chance    `json:"average"`    // over all situations

	Latest *Moment  `json:"latest,omitempty"` // the household's last row
	Next   []Chance `json:"next"`             // what is likely at Latest

	Unused    []string          `json:"unused_fields,omitempty"` // fields that told nothing more
	Types     map[string]string `json:"item_types,omitempty"`    // Settings.ItemType
	NoRepeats bool              `json:"no_repeats,omitempty"`    // no item ever followed itself
}

// Field is one part of a situation: the time, the day, an earlier use or another channel.
type Field struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
	// Edges turn a number into a value: its index is the count of edges below the number.
	Edges []float64 `json:"edges,omitempty"`
}

// Situation is a cluster of records.
type Situation struct {
	ID          string              `json:"id"`
	Description string              `json:"description"` // When in words: "06:00-09:00, after sleeping"
	When        map[string][]string `json:"when"`        // the values that each deciding field may have
	Records     int                 `json:"records"`
	Share       float64             `json:"share"`  // of all records, recent ones counting for more
	Likely      []Chance            `json:"likely"` // the likeliest first
	// Centre gives, for each field, the share of the records that have each of its values.
	Centre map[string]map[string]float64 `json:"centre"`
}

// Chance is how likely one item is.
type Chance struct {
	Value       string  `json:"value"`
	Probability float64 `json:"probability"`
}

// Moment is a time and the fields' values then.
type Moment struct {
	Time    time.Time         `json:"time"`
	Context map[string]string `json:"context"`
}

// Tables returns the result in flat form. The zero Result gives the same tables with no rows.
func (r *Result) Tables() []table.Table {
	text := func(name string) table.Column { return table.Column{Name: name, Type: table.Text} }
	rank, probability := table.Column{Name: "rank", Type: table.Integer}, table.Column{Name: "probability", Type: table.Number}
	situations := table.Table{Name: "situations", Columns: []table.Column{
		text("target"), text("situation"), text("description"),
		{Name: "records", Type: table.Integer}, {Name: "share", Type: table.Number},
	}}
	likely := table.Table{Name: "situation_items", Columns: []table.Column{text("situation"), rank, text("value"), probability}}
	next := table.Table{Name: "next_items", Columns: []table.Column{
		text("target"), {Name: "time", Type: table.Time}, rank, text("value"), probability,
	}}
	for _, s := range r.Situations {
		situations.Add(table.OfText(r.Target), table.OfText(s.ID), table.OfText(s.Description),
			table.OfInteger(s.Records), table.OfNumber(s.Share))
		for i, c := range s.Likely {
			likely.Add(table.OfText(s.ID), table.OfInteger(i+1), table.OfText(c.Value), table.OfNumber(c.Probability))
		}
	}
	if r.Latest != nil {
		for i, c := range r.Next {
			next.Add(table.OfText(r.Target), table.OfTime(r.Latest.Time), table.OfInteger(i+1),
				table.OfText(c.Value), table.OfNumber(c.Probability))
		}
	}
	return []table.Table{situations, likely, next}
}
