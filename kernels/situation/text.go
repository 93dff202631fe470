package situation

import (
	"fmt"
	"slices"
	"strings"
)

// How much of a result its text shows.
const (
	shownSituations = 20
	shownItems      = 3
)

// describe puts into words the values that a cluster's records share.
func (c *clustering) describe(leaf *cluster) string {
	var parts []string
	for node := leaf; node.parent != nil; node = node.parent {
		parts = append(parts, c.fields[node.field].describe(node))
	}
	if parts == nil {
		return "at any time"
	}
	slices.Reverse(parts)
	return strings.Join(parts, ", ")
}

func (f *field) describe(node *cluster) string {
	first, last := node.values[0], node.values[len(node.values)-1]
	var names []string
	for _, value := range node.values {
		if f.Values[value] != unknown || len(node.values) == 1 {
			names = append(names, f.Values[value])
		}
	}
	values := strings.Join(names, " or ")
	switch {
	case f.order == linear && len(names) > 1:
		values = f.span(first, min(last, len(f.Edges)))
	case node.rest && len(names) > shownItems:
		values = "something else"
	}
	switch f.Name {
	case timeField:
		return f.Values[first] + "-" + f.Values[(last+1)%len(f.Values)]
	case dayField:
		if len(names) > 2 {
			return f.Values[first] + " to " + f.Values[last]
		}
		return values
	case previousField:
		return "after " + values
	case beforeField:
		return values + " two uses ago"
	case sinceField:
		return values + " min since the last use"
	}
	return f.Name + " is " + values
}

// Text describes the result for a person.
func (r *Result) Text() string {
	if r.Reason != "" {
		return "No situations: " + r.Reason + ".\n"
	}
	var text strings.Builder
	unit := "uses"
	if r.Feedback {
		unit = "ratings"
	}
	fmt.Fprintf(&text, "%s: %s in %d %s", r.Target, r.count(), r.Records, unit)
	if r.HalfLife > 0 {
		fmt.Fprintf(&text, ", each counting half after %d days", r.HalfLife)
	}
	text.WriteString(".\n")
	for _, s := range r.Situations[:min(len(r.Situations), shownSituations)] {
		fmt.Fprintf(&text, "  %-4s %s (%s of %s)\n         %s\n", s.ID, s.Description, percent(s.Share), unit, top(s.Likely))
	}
	if more := len(r.Situations) - shownSituations; more > 0 {
		fmt.Fprintf(&text, "  and %d rarer ones, which --json lists\n", more)
	}
	if r.Latest != nil {
		fmt.Fprintf(&text, "Likely next, as of %s: %s\n", r.Latest.Time.Format("2006-01-02 15:04"), top(r.Next))
	}
	return text.String()
}

// Explain describes a prediction for a person. unused are the given fields that played no part.
func (r *Result) Explain(p Prediction, unused []string) string {
	var text strings.Builder
	if len(p.Situations) == 1 {
		s := r.Situations[slices.IndexFunc(r.Situations, func(s Situation) bool { return s.ID == p.Situations[0] })]
		fmt.Fprintf(&text, "Situation %s: %s (%d records)\n", s.ID, s.Description, s.Records)
	} else {
		fmt.Fprintf(&text, "A mix of the %d situations that fit\n", len(p.Situations))
	}
	for _, c := range p.Likely {
		fmt.Fprintf(&text, "%5.0f%%  %s\n", 100*c.Probability, c.Value)
	}
	if unused != nil {
		fmt.Fprintf(&text, "Makes no difference here: %s\n", strings.Join(unused, ", "))
	}
	return text.String()
}

// Headline describes the result in a few words.
func (r *Result) Headline() string {
	if len(r.Next) == 0 {
		return "no situations"
	}
	return r.count() + "; next " + r.Next[0].Value
}

func (r *Result) count() string {
	if len(r.Situations) == 1 {
		return "no situation stands out"
	}
	return fmt.Sprintf("%d situations", len(r.Situations))
}

func top(chances []Chance) string {
	var parts []string
	for i, c := range chances[:min(len(chances), shownItems)] {
		if i == 0 || c.Probability >= 0.02 {
			parts = append(parts, c.Value+" "+percent(c.Probability))
		}
	}
	return strings.Join(parts, ", ")
}

func percent(share float64) string {
	if share < 0.005 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
