package bucket

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
)

// ErrUnconditional means that a server ignores or refuses the conditions on writes.
var ErrUnconditional = errors.New("the server does not honour conditional writes (If-None-Match and If-Match on PUT), " +
	"without which results could be lost: use AWS S3, MinIO, SeaweedFS or a directory")

// Probe checks that b can be written to and honours conditions. It uses one object in folder.
func Probe(ctx context.Context, b Bucket, folder string) (err error) {
	key := folder + rand.Text()
	first, err := b.Put(ctx, key, []byte("first"), Always())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Delete(context.WithoutCancel(ctx), key)) }()

	// A conflict here may come from a repeated request. The checks below tell.
	if _, err := b.Put(ctx, key, []byte("second"), IfUnchanged(first)); err != nil && !errors.Is(err, ErrConflict) {
		return err
	}
	for _, unmet := range []Condition{IfAbsent(), IfUnchanged(first)} {
		if _, err := b.Put(ctx, key, []byte("third"), unmet); err == nil {
			return fmt.Errorf("%s: %w", b, ErrUnconditional)
		} else if !errors.Is(err, ErrConflict) {
			return err
		}
	}
	if data, _, err := Get(ctx, b, key); err != nil {
		return err
	} else if string(data) != "second" {
		return fmt.Errorf("%s: %w", b, ErrUnconditional)
	}
	return nil
}
