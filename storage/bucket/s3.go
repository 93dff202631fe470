package bucket

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// S3 is a Bucket under a prefix of an S3 bucket. minio-go retries passing faults for some seconds.
type S3 struct {
	client         minio.Core
	bucket, prefix string // the prefix is a folder
}

func (s *S3) String() string {
	return strings.TrimSuffix(s3Scheme+s.bucket+"/"+s.prefix, "/")
}

func (s *S3) describe(info minio.ObjectInfo) Object {
	return Object{strings.TrimPrefix(info.Key, s.prefix), info.Size, Version(info.ETag), info.LastModified}
}

func (s *S3) fault(action, key string, err error) error {
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = ErrNotFound
	}
	return fault(action, s, key, explain(err))
}

// checkKeyToRead is checkKey, but it lets a key have empty names. Other programs write keys such
// as drops//1.csv, and what List yields must be readable.
func checkKeyToRead(ctx context.Context, key string) error {
	if isFolder(key) {
		return errBadKey
	}
	names := strings.FieldsFunc(key, func(r rune) bool { return r == '/' })
	return checkKey(ctx, strings.Join(names, "/"))
}

// Open implements Bucket.
func (s *S3) Open(ctx context.Context, key string) (io.ReadCloser, Object, error) {
	if err := checkKeyToRead(ctx, key); err != nil {
		return nil, Object{}, s.fault("read", key, err)
	}
	body, info, _, err := s.client.GetObject(ctx, s.bucket, s.prefix+key, minio.GetObjectOptions{})
	return body, s.describe(info), s.fault("read", key, err)
}

// Stat implements Bucket.
func (s *S3) Stat(ctx context.Context, key string) (Object, error) {
	if err := checkKeyToRead(ctx, key); err != nil {
		return Object{}, s.fault("read", key, err)
	}
	info, err := s.client.StatObject(ctx, s.bucket, s.prefix+key, minio.StatObjectOptions{})
	return s.describe(info), s.fault("read", key, err)
}

// list calls each until it returns false. Unlike minio-go, it reports a cancelled listing.
func (s *S3) list(ctx context.Context, prefix string, options minio.ListObjectsOptions, each func(minio.ObjectInfo) bool) error {
	options.Prefix, options.FetchOwner = s.prefix+prefix, new(false)
	for info := range s.client.ListObjectsIter(ctx, s.bucket, options) {
		if info.Err != nil {
			return info.Err
		}
		if ctx.Err() != nil {
			break
		}
		if !each(info) {
			return nil
		}
	}
	return ctx.Err()
}

// List implements Bucket.
func (s *S3) List(ctx context.Context, folder string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		err := checkFolder(ctx, folder)
		if err == nil {
			err = s.list(ctx, folder, minio.ListObjectsOptions{Recursive: true}, func(info minio.ObjectInfo) bool {
				return isFolder(info.Key) || yield(s.describe(info), nil) // consoles make an object for a folder
			})
		}
		if err != nil {
			yield(Object{}, s.fault("list", folder, err))
		}
	}
}

// Folders implements Bucket.
func (s *S3) Folders(ctx context.Context, folder string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		err := checkFolder(ctx, folder)
		if err == nil {
			err = s.list(ctx, folder, minio.ListObjectsOptions{}, func(info minio.ObjectInfo) bool {
				name, ok := strings.CutSuffix(strings.TrimPrefix(info.Key, s.prefix+folder), "/")
				return !ok || name == "" || yield(name, nil)
			})
		}
		if err != nil {
			yield("", s.fault("list", folder, err))
		}
	}
}

// Put implements Bucket.
func (s *S3) Put(ctx context.Context, key string, data []byte, when Condition) (Version, error) {
	if err := checkKey(ctx, key); err != nil {
		return "", s.fault("write", key, err)
	}
	// One hash of the whole body guards it in transit, and costs less than signing it in chunks.
	sum := sha256.Sum256(data)
	options := minio.PutObjectOptions{DisableContentSha256: true}
	if when.seen != "" {
		options.SetMatchETag(string(when.seen))
	} else if when.set {
		options.SetMatchETagExcept("*")
	}
	for wait := 20 * time.Millisecond; ; wait *= 2 {
		info, err := s.client.PutObject(ctx, s.bucket, s.prefix+key, bytes.NewReader(data), int64(len(data)), "", hex.EncodeToString(sum[:]), options)
		switch answer := minio.ToErrorResponse(err); {
		case answer.StatusCode == http.StatusPreconditionFailed, when.set && answer.Code == minio.NoSuchKey:
			err = ErrConflict
		case answer.StatusCode == http.StatusNotImplemented && when.set:
			err = ErrUnconditional
		case answer.StatusCode == http.StatusConflict && wait < time.Second:
			// AWS answers 409 while another write to the key is under way, and says to try again.
			time.Sleep(wait)
			continue
		}
		return Version(info.ETag), s.fault("write", key, err)
	}
}

// S3 takes 10,000 parts, so an upload can reach 160 GB.
const partSize = 16 << 20

// Upload implements Bucket.
func (s *S3) Upload(ctx context.Context, key string, r io.Reader) error {
	if err := checkKey(ctx, key); err != nil {
		return s.fault("write", key, err)
	}
	var head bytes.Buffer
	_, err := io.CopyN(&head, r, partSize)
	if errors.Is(err, io.EOF) {
		_, err = s.Put(ctx, key, head.Bytes(), Always())
		return err
	}
	if err == nil {
		whole := io.MultiReader(&head, strictReader{r})
		_, err = s.client.Client.PutObject(ctx, s.bucket, s.prefix+key, whole, -1, minio.PutObjectOptions{PartSize: partSize})
	}
	return s.fault("write", key, err)
}

// strictReader hides io.ErrUnexpectedEOF from minio-go, which takes it for the end of the object.
type strictReader struct{ io.Reader }

func (r strictReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New(err.Error())
	}
	return n, err
}

// Delete implements Bucket.
func (s *S3) Delete(ctx context.Context, key string) error {
	if err := checkKey(ctx, key); err != nil {
		return s.fault("delete", key, err)
	}
	return s.fault("delete", key, s.client.RemoveObject(ctx, s.bucket, s.prefix+key, minio.RemoveObjectOptions{}))
}

// Purge implements Bucket.
func (s *S3) Purge(ctx context.Context, keyOrFolder string, keepCurrent bool) (removed int, err error) {
	if err := checkKey(ctx, strings.TrimSuffix(keyOrFolder, "/")); err != nil {
		return 0, s.fault("delete", keyOrFolder, err)
	}
	// All are listed first, since a listing cannot be relied on to resume at a deleted version.
	var doomed []minio.ObjectInfo
	options := minio.ListObjectsOptions{Recursive: true, WithVersions: true}
	collect := func(info minio.ObjectInfo) bool {
		current := info.IsLatest || !options.WithVersions
		if isFolder(keyOrFolder) || info.Key == s.prefix+keyOrFolder && (!keepCurrent || !current) {
			doomed = append(doomed, info)
		}
		return true // not every server lists in order, so longer keys may come first
	}
	err = s.list(ctx, keyOrFolder, options, collect)
	if minio.ToErrorResponse(err).StatusCode == http.StatusNotImplemented { // a server without versions
		options.WithVersions = false
		err = s.list(ctx, keyOrFolder, options, collect)
	}
	for i := 0; i < len(doomed) && err == nil; i++ {
		err = s.client.RemoveObject(ctx, s.bucket, doomed[i].Key, minio.RemoveObjectOptions{VersionID: doomed[i].VersionID})
		if err == nil && !doomed[i].IsDeleteMarker {
			removed++
		}
	}
	return removed, s.fault("delete", keyOrFolder, err)
}
