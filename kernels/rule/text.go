package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/kernels/table"
)

// rulesShown keeps the text to about a screen.
const rulesShown = 20

// Text describes the result for a person.
func (r *Result) Text() string {
	var text strings.Builder
	for _, group := range r.Groups {
		fmt.Fprintf(&text, "These vary together: %s.\n", strings.Join(group, ", "))
	}
	for _, c := range r.Channels {
		if c.SameAs != "" {
			fmt.Fprintf(&text, "%s is left out: it reports the same uses as %s.\n", c.Channel, c.SameAs)
		}
	}
	if text.Len() > 0 {
		text.WriteByte('\n')
	}
	if len(r.Rules) == 0 {
		return text.String() + "No rules: " + r.Reason + ".\n"
	}
	fmt.Fprintf(&text, "%s in %d windows of %s", r.Headline(), r.Windows, english.Plural(r.WindowMinutes, "minute", ""))
	if r.MaxConditions == 1 {
		text.WriteString(", looking only for those with one condition")
	}
	text.WriteString(":\n\n  Confidence    Lift  Support\n")
	shown := r.sample()
	for _, rule := range shown {
		fmt.Fprintf(&text, "  %9.0f%%  %6.1f  %6.1f%%  When %s, %s\n", 100*rule.Confidence, rule.Lift, 100*rule.Support, Describe(rule.If), Describe(rule.Then))
	}
	if hidden := len(r.Rules) - len(shown); hidden > 0 {
		fmt.Fprintf(&text, "  --json lists %d more, among them the converses of these.\n", hidden)
	}
	text.WriteString(r.legend(shown))
	return text.String()
}

// sample returns the best rules, with only one for any set of states.
func (r *Result) sample() (shown []Rule) {
	var sets []map[string]string
	for _, rule := range r.Rules {
		set := maps.Clone(rule.If)
		maps.Copy(set, rule.Then)
		if len(shown) < rulesShown && !slices.ContainsFunc(sets, func(seen map[string]string) bool { return maps.Equal(seen, set) }) {
			shown, sets = append(shown, rule), append(sets, set)
		}
	}
	return shown
}

// legend explains the states that some rules name.
func (r *Result) legend(rules []Rule) string {
	var text strings.Builder
	for _, c := range r.Channels {
		for _, s := range c.States {
			named := func(rule Rule) bool { return rule.If[c.Channel] == s.Name || rule.Then[c.Channel] == s.Name }
			if s.Meaning != "" && slices.ContainsFunc(rules, named) {
				fmt.Fprintf(&text, "  %s is %s: %s\n", c.Channel, s.Name, s.Meaning)
			}
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return "\nWhat the states mean:\n" + text.String()
}

// Headline describes the result in a few words.
func (r *Result) Headline() string {
	if len(r.Rules) == 0 {
		return "no rules"
	}
	return english.Plural(len(r.Rules)+r.MoreRules, "rule", "")
}

// Tables returns the result in flat form. The zero Result gives the same tables with no rows.
func (r *Result) Tables() []table.Table {
	rank := table.Column{Name: "rule", Type: table.Integer}
	channel := table.Column{Name: "channel", Type: table.Text}
	support := table.Column{Name: "support", Type: table.Number}
	rules := table.Table{Name: "rules", Columns: []table.Column{
		rank, {Name: "conditions", Type: table.Text}, {Name: "then_channel", Type: table.Text}, {Name: "then_state", Type: table.Text},
		support, {Name: "confidence", Type: table.Number}, {Name: "lift", Type: table.Number}, {Name: "windows", Type: table.Integer},
	}}
	conditions := table.Table{Name: "rule_conditions", Columns: []table.Column{rank, channel, {Name: "state", Type: table.Text}}}
	groups := table.Table{Name: "rule_groups", Columns: []table.Column{{Name: "group_number", Type: table.Integer}, channel, support}}
	for i, rule := range r.Rules {
		for channel, state := range rule.Then { // there is one
			rules.Add(table.OfInteger(i+1), table.OfText(Describe(rule.If)), table.OfText(channel), table.OfText(state),
				table.OfNumber(rule.Support), table.OfNumber(rule.Confidence), table.OfNumber(rule.Lift), table.OfInteger(rule.Windows))
		}
		for _, channel := range slices.Sorted(maps.Keys(rule.If)) {
			conditions.Add(table.OfInteger(i+1), table.OfText(channel), table.OfText(rule.If[channel]))
		}
	}
	for i, group := range r.Groups {
		var support table.Cell
		if i < len(r.GroupSupport) {
			support = table.OfNumber(r.GroupSupport[i])
		}
		for _, channel := range group {
			groups.Add(table.OfInteger(i+1), table.OfText(channel), support)
		}
	}
	return []table.Table{rules, conditions, groups}
}
