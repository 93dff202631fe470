package storage

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// Stored keys depend on these: a change here strands users' data.
func TestEscapeNeverChanges(t *testing.T) {
	long := strings.Repeat("x", 200)
	for _, c := range []struct{ name, plain, folded string }{
		{"refit-2", "refit-2", "refit-2"},
		{"MAC01", "MAC01", "%4D%41%4301"},
		{"haus müller", "haus müller", "haus m%C3%BCller"},
		{"../up", "%2E.%2Fup", "%2E.%2Fup"},
		{".", "%2E", "%2E"},
		{"a.b.", "a.b%2E", "a.b%2E"},
		{` a\b:c*%~`, "%20a%5Cb%3Ac%2A%25%7E", "%20a%5Cb%3Ac%2A%25%7E"},
		{"a=1+1", "a%3D1+1", "a%3D1+1"},
		{"nul.txt", "%6Eul.txt", "%6Eul.txt"},
		{"com1", "%63om1", "%63om1"},
		{"\xff\n", "%FF%0A", "%FF%0A"},
		{long, long[:64] + "~aa20c23e3201834050679e1d88941b9a", long[:64] + "~aa20c23e3201834050679e1d88941b9a"},
	} {
		if plain, folded := escape(c.name, false), escape(c.name, true); plain != c.plain || folded != c.folded {
			t.Errorf("%q escapes to %q and %q, want %q and %q", c.name, plain, folded, c.plain, c.folded)
		}
	}
}

func TestEscapedNamesStayApartAndInTheirFolder(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "A", ".", "/", `\`, " ", "%", "%41", "~", "é", "e\u0301", "con", "\x00", strings.Repeat("x", 70)})
	names := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(pieces, 0, 4), func(p []string) string { return strings.Join(p, "") }))
	rapid.Check(t, func(t *rapid.T) {
		folded, owners := rapid.Bool().Draw(t, "folded"), map[string]string{}
		for _, name := range rapid.SliceOfN(names, 40, 40).Draw(t, "names") {
			folder := escape(name, folded)
			if !filepath.IsLocal(folder) || folder[0] == '.' || strings.ContainsAny(folder, "/\\:*?\"<>|\x00") || len(folder) > longestFolder {
				t.Fatalf("%q escapes to %q", name, folder)
			}
			if !strings.Contains(folder, shortenedMark) && unescape(folder) != name {
				t.Fatalf("%q comes back as %q", name, unescape(folder))
			}
			if folded {
				folder = strings.ToLower(norm.NFD.String(folder))
			}
			if other, taken := owners[folder]; taken && other != name {
				t.Fatalf("%q and %q share %q", name, other, folder)
			}
			owners[folder] = name
		}
	})
}
