package storage

import (
	"context"
	"iter"
	"slices"
	"testing"

	"github.com/hearth/hearth/storage/bucket"
)

// listsBackward is a bucket on a server that does not list keys in their order.
type listsBackward struct{ bucket.Bucket }

func (b listsBackward) List(ctx context.Context, folder string) iter.Seq2[bucket.Object, error] {
	return func(yield func(bucket.Object, error) bool) {
		var objects []bucket.Object
		for object, err := range b.Bucket.List(ctx, folder) {
			if err != nil {
				yield(object, err)
				return
			}
			objects = append(objects, object)
		}
		for _, object := range slices.Backward(objects) {
			if !yield(object, nil) {
				return
			}
		}
	}
}

func TestTheOrderOfAListingDoesNotMatter(t *testing.T) {
	ordered := dirStore(t)
	backward := storeIn(t, listsBackward{ordered.Bucket()})

	t.Run("to the newest archive", func(t *testing.T) {
		for _, rows := range []string{"1:a:on", "2:a:on", "3:a:on"} {
			check(t, addRows(t.Context(), backward, "ingested", rows))
		}
		wantRows(t, backward, "ingested", "1:a:on 2:a:on 3:a:on")
	})

	t.Run("to the files of others", func(t *testing.T) {
		drop(t, ordered, "dropped", "1.csv", "1:a:on")
		drop(t, ordered, "dropped", "2.csv", "2:a:on")
		wantRefresh(t, ordered, "dropped", true, "1:a:on 2:a:on")
		wantRefresh(t, backward, "dropped", false, "1:a:on 2:a:on")
	})

	t.Run("to a run's outcomes", func(t *testing.T) {
		run, want := NewRunID(epoch), []string{"a", "b", "c"}
		for n, name := range want {
			check(t, backward.PutRoster(t.Context(), run, n, []string{name}))
			_, err := backward.PutOutcomes(t.Context(), run, n, []Outcome{{Household: name}}, Counts{})
			check(t, err)
		}
		var got []string
		for outcome, err := range backward.Outcomes(t.Context(), run) {
			check(t, err)
			got = append(got, outcome.Household)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the outcomes came as %q", got)
		}
	})
}
