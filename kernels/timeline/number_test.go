package timeline

import (
	"fmt"
	"strings"
	"testing"
)

func TestNumbersAreReadInTheLogsOwnStyle(t *testing.T) {
	for words, want := range map[string]string{
		"0.4 2104.5 2.104 -3 1e3":           "0.4 2104.5 2.104 -3 1000",
		"0,4 2104,5 2,104 -0,004":           "0.4 2104.5 2.104 -0.004",
		"0.4 2,104 2,104.5 1,234,567":       "0.4 2104 2104.5 1.234567e+06",
		"0,4 2.104 2.104,5 1.234.567":       "0.4 2104 2104.5 1.234567e+06",
		"0 850 2,104":                       "0 850 2104",
		"0,4 0.4 2,104 2.104":               "0.4 0.4 2.104 2.104",
		"2\u202f104,5 2\u00a0104":           "2104.5 2104",
		"1.2.3 192.168.0.1 12:30 - inf 3rd": "NaN NaN NaN NaN NaN NaN",
	} {
		var got []string
		for _, m := range meaningsOf(strings.Split(words, " "), nil) {
			got = append(got, fmt.Sprint(m.number))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", words, got, want)
		}
	}
}
