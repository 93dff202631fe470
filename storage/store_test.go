package storage

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

func householdsIn(t *testing.T, s *Store) (names []string) {
	t.Helper()
	for name, err := range s.Households(t.Context()) {
		check(t, err)
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func TestAnyNameIsAHousehold(t *testing.T) {
	folded := dirStore(t)
	folded.mark.FoldedNames = true
	for _, s := range []*Store{dirStore(t), folded, storeIn(t, storetest.FakeS3(t).Bucket(t, "p"))} {
		testNames(t, s)
	}
}

func testNames(t *testing.T, s *Store) {
	long := strings.Repeat("ü/", 150)
	names := []string{"..", "../../up", "Home", "home", "a/b", "a%2Fb", "=1+1", "a b+c", "nul", "家", "<b>&", "_x", long + "1", long + "2"}
	slices.Sort(names)
	for i, name := range names {
		check(t, addRows(t.Context(), s, name, "1:a:"+string(rune('a'+i))))
	}
	if got := householdsIn(t, s); !slices.Equal(got, names) {
		t.Errorf("households = %q", got)
	}
	for i, name := range names {
		wantRefresh(t, s, name, true, "1:a:"+string(rune('a'+i)))
		removed, err := s.Erase(t.Context(), name, epoch)
		if check(t, err); removed != (Holdings{1, 1}) {
			t.Errorf("erasing %q removed %+v", name, removed)
		}
	}
}

func TestANameIsNeverAHiveFolder(t *testing.T) {
	s := dirStore(t)
	for _, name := range []string{"household=other", "channel=x", "timezone=Mars"} {
		check(t, addRows(t.Context(), s, name, "1:a:on"))
		drop(t, s, name, "day.csv", "2:a:on")
		log, _, err := s.Events(t.Context(), name)
		if check(t, err); rowsOf(log) != "1:a:on 2:a:on" || log.Zone != "" {
			t.Errorf("%s has the rows %q in zone %q", name, rowsOf(log), log.Zone)
		}
	}
}

func TestAMisnamedFolderFailsWithTheRightName(t *testing.T) {
	s := dirStore(t)
	putText(t, s, "events/a&b/day.csv", "time,channel,value\n")
	if got := householdsIn(t, s); !slices.Equal(got, []string{"a&b"}) {
		t.Errorf("households = %q", got)
	}
	if _, err := refresh(t.Context(), s, "a&b"); !errors.Is(err, ErrUnknown) || !strings.Contains(err.Error(), "events/a%26b/") {
		t.Error(err)
	}
	check(t, addRows(t.Context(), s, "a&b", "1:a:on"))
	if got := householdsIn(t, s); len(got) != 1 {
		t.Errorf("households = %q", got)
	}
	_, err := s.Erase(t.Context(), "a&b", epoch)
	if check(t, err); keysIn(t, s, eventsFolder) != "" {
		t.Error("erasing left the misnamed folder")
	}
}

func TestTheSpellingOfKeysTravelsWithTheStore(t *testing.T) {
	s := dirStore(t)
	s.mark.FoldedNames = true
	check(t, s.Claim(t.Context(), false))
	check(t, addRows(t.Context(), s, "Home", "1:a:on"))
	wantRows(t, storeIn(t, s.bucket), "Home", "1:a:on")
}

func TestDemoAndRealHouseholdsNeverShareAStore(t *testing.T) {
	for _, demo := range []bool{false, true} {
		s := dirStore(t)
		check(t, s.Claim(t.Context(), demo))
		check(t, s.Claim(t.Context(), demo))
		if err := s.Claim(t.Context(), !demo); err == nil || !strings.Contains(err.Error(), "--store") {
			t.Errorf("claiming it for the other kind: %v", err)
		}
	}
	byHand := dirStore(t)
	drop(t, byHand, "h", "day.csv", "1:a:on")
	if byHand.Claim(t.Context(), true) == nil {
		t.Error("the demo took a store that was filled by hand")
	}
}

func TestALaterSchemaIsRefused(t *testing.T) {
	s := dirStore(t)
	putText(t, s, "state/h", `{"schema":2}`)
	putText(t, s, markKey, `{"schema":2}`)
	_, stateErr := s.State(t.Context(), "h")
	_, openErr := Open(t.Context(), s.bucket)
	for _, err := range []error{stateErr, openErr} {
		if err == nil || !strings.Contains(err.Error(), "upgrade hearth") {
			t.Error(err)
		}
	}
}

func TestErase(t *testing.T) {
	s := dirStore(t)
	for _, household := range []string{"h", "h1"} {
		check(t, addRows(t.Context(), s, household, "1:a:on"))
		drop(t, s, household, "theirs.csv", "2:a:on")
		if _, err := s.Artifact(t.Context(), "", household, "routines"); !errors.Is(err, bucket.ErrNotFound) {
			t.Errorf("before a run: %v", err)
		}
		wantRefresh(t, s, household, true, "1:a:on 2:a:on")
	}
	if _, err := s.Holdings(t.Context(), "typo"); !errors.Is(err, ErrUnknown) {
		t.Errorf("an unknown household: %v", err)
	}
	held, err := s.Holdings(t.Context(), "h")
	check(t, err)
	removed, err := s.Erase(t.Context(), "h", epoch)
	if check(t, err); removed != (Holdings{Archives: 2, Results: 2}) || held != removed {
		t.Errorf("held %+v, removed %+v", held, removed)
	}
	wantRefresh(t, s, "h1", false, "1:a:on 2:a:on")

	drop(t, s, "h", "again.csv", "3:a:on")
	_, minedErr := refresh(t.Context(), s, "h")
	_, shownErr := s.Artifact(t.Context(), "", "h", "routines")
	for _, err := range []error{minedErr, shownErr, addRows(t.Context(), s, "h", "1:a:on")} {
		if !errors.Is(err, ErrErased) {
			t.Errorf("after erasing: %v", err)
		}
	}
	if got := householdsIn(t, s); !slices.Equal(got, []string{"h1"}) {
		t.Errorf("households = %q", got)
	}

	check(t, s.bucket.Delete(t.Context(), "state/h"))
	if got := householdsIn(t, s); len(got) != 2 {
		t.Errorf("with the tombstone deleted, households = %q", got)
	}
}
