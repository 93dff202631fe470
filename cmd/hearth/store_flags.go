package main

import (
	"context"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

// storeFlags are embedded by every command that uses the store.
type storeFlags struct {
	Store      string      `default:"hearth-data" placeholder:"DIR|URL" group:"Store" help:"A directory (${default} by default) or s3://bucket/prefix."`
	S3Endpoint string      `name:"s3-endpoint" env:"HEARTH_S3_ENDPOINT" placeholder:"URL" group:"Store" help:"The S3 server, if it is not AWS."`
	S3Auth     bucket.Auth `name:"s3-auth" env:"HEARTH_S3_AUTH" enum:"keys,role,anonymous" default:"keys" placeholder:"HOW" group:"Store" help:"keys (the default: AWS_* variables or profile), role (the pod's or machine's) or anonymous."`
}

func (f storeFlags) s3Options() bucket.S3Options {
	return bucket.S3Options{Endpoint: f.S3Endpoint, Auth: f.S3Auth}
}

// openStore opens the store for reading.
func (f storeFlags) openStore(ctx context.Context) (*storage.Store, error) {
	b, err := bucket.Open(f.Store, f.s3Options())
	if err != nil {
		return nil, usagef("--store: %w", err)
	}
	return storage.Open(ctx, b)
}

// openStoreToWrite opens the store, and refuses one that could lose writes.
func (f storeFlags) openStoreToWrite(ctx context.Context) (*storage.Store, error) {
	store, err := f.openStore(ctx)
	if err != nil {
		return nil, err
	}
	return store, store.Probe(ctx)
}
