package bucket

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
)

// Top implements Bucket.
func (d *Dir) Top(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		entries, err := os.ReadDir(d.root)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			yield("", fault("list", d, "", plain(err)))
			return
		}
		for _, entry := range entries {
			if err := ctx.Err(); err != nil {
				yield("", fault("list", d, "", err))
				return
			}
			name := entry.Name()
			if d.isFolder("", entry) {
				name += "/"
			}
			if entry.Name() != privateFolder && !yield(name, nil) {
				return
			}
		}
	}
}

// Top implements Bucket.
func (s *S3) Top(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		err := s.list(ctx, "", minio.ListObjectsOptions{}, func(info minio.ObjectInfo) bool {
			name := strings.TrimPrefix(info.Key, s.prefix)
			return name == "" || yield(name, nil) // consoles make an object for the prefix itself
		})
		if err != nil {
			yield("", s.fault("list", "", err))
		}
	}
}
