package storage

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// Ingest keeps one archive in a household's folder. To add rows it writes the next generation,
// which holds the old rows too, and then deletes the one before. Only the latest counts.
const (
	generationPrefix = "hearth-"
	generationSuffix = ".parquet"
	generationDigits = 10
)

func generationName(n int) string {
	return fmt.Sprintf("%s%0*d%s", generationPrefix, generationDigits, n, generationSuffix)
}

// generationOf returns the number in the name of an archive that ingest wrote, or else 0.
func generationOf(name string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, generationPrefix), generationSuffix))
	if n <= 0 || generationName(n) != name {
		return 0
	}
	return n
}

// archiveList is what lies in a household's folder.
type archiveList struct {
	generation int             // of latest; 0 if ingest has written nothing
	latest     bucket.Object   // from ingest
	outdated   []bucket.Object // earlier generations that are still to be deleted
	others     []bucket.Object // put there by someone else, by name
}

func (s *Store) listArchives(ctx context.Context, household string) (archiveList, error) {
	var list archiveList
	folder := s.EventsFolder(household)
	objects, err := bucket.ListSorted(ctx, s.bucket, folder)
	if err != nil {
		return list, err
	}
	for _, object := range objects {
		name := object.Key[len(folder):]
		if n := generationOf(name); n > 0 { // the numbers are padded, so the highest sorts last
			if list.generation > 0 {
				list.outdated = append(list.outdated, list.latest)
			}
			list.generation, list.latest = n, object
		} else if object.Size > 0 && archive.Wanted(name) {
			list.others = append(list.others, object)
		}
	}
	return list, nil
}

// live returns the archives to read.
func (l archiveList) live() []bucket.Object {
	if l.generation == 0 {
		return l.others
	}
	return append([]bucket.Object{l.latest}, l.others...)
}
