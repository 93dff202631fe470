package bucket

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// privateFolder holds a directory's locks and unfinished writes. Listings leave it out.
const privateFolder = ".hearth"

// Dir is a Bucket with a file for each object. The directory is made by the first write.
type Dir struct {
	root string
	dirWriter
}

// NewDir returns the bucket at a directory.
func NewDir(root string) *Dir { return &Dir{root: filepath.Clean(root)} }

func (d *Dir) String() string { return d.root }

func (d *Dir) path(key string) string { return filepath.Join(d.root, filepath.FromSlash(key)) }

// file returns the path of a key that is valid on this system too.
func (d *Dir) file(ctx context.Context, key string) (string, error) {
	if !filepath.IsLocal(filepath.FromSlash(key)) {
		return "", errBadKey
	}
	return d.path(key), checkKey(ctx, key)
}

// describe takes the version from the size and the time, which each write moves forward.
func describe(key string, info fs.FileInfo) Object {
	version := strconv.FormatInt(info.ModTime().UnixNano(), 36) + "-" + strconv.FormatInt(info.Size(), 36)
	return Object{Key: key, Size: info.Size(), Version: Version(version), Modified: info.ModTime()}
}

// plain drops the path that os adds to an error, since Error has it already.
func plain(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNotFound
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}

// Open implements Bucket. The reader is an *os.File.
func (d *Dir) Open(ctx context.Context, key string) (io.ReadCloser, Object, error) {
	path, err := d.file(ctx, key)
	if err != nil {
		return nil, Object{}, fault("read", d, key, err)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, Object{}, fault("read", d, key, plain(err))
	}
	info, err := f.Stat()
	if err == nil && info.IsDir() {
		err = ErrNotFound
	}
	if err != nil {
		f.Close()
		return nil, Object{}, fault("read", d, key, plain(err))
	}
	return f, describe(key, info), nil
}

// Stat implements Bucket.
func (d *Dir) Stat(ctx context.Context, key string) (Object, error) {
	path, err := d.file(ctx, key)
	if err != nil {
		return Object{}, fault("read", d, key, err)
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = ErrNotFound
	}
	if err != nil {
		return Object{}, fault("read", d, key, plain(err))
	}
	return describe(key, info), nil
}

// List implements Bucket. It follows symbolic links.
func (d *Dir) List(ctx context.Context, folder string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		err := checkFolder(ctx, folder)
		if err == nil {
			err = d.walk(ctx, folder, nil, yield)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Object{}, fault("list", d, folder, err))
		}
	}
}

var errStopped = errors.New("the caller has seen enough")

// walk lists a folder. Links holds the linked folders that led to it, so that a cycle ends.
func (d *Dir) walk(ctx context.Context, folder string, links []fs.FileInfo, yield func(Object, error) bool) error {
	entries, err := os.ReadDir(d.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	type child struct {
		key  string
		link bool
	}
	children := make([]child, 0, len(entries))
	for _, entry := range entries {
		key := folder + entry.Name()
		if d.isFolder(folder, entry) {
			key += "/"
		}
		if entry.Name() != privateFolder {
			children = append(children, child{key, entry.Type()&fs.ModeSymlink != 0})
		}
	}
	slices.SortFunc(children, func(a, b child) int { return strings.Compare(a.key, b.key) })

	for _, c := range children {
		info, err := os.Stat(d.path(c.key))
		switch err = cmp.Or(ctx.Err(), err); {
		case errors.Is(err, fs.ErrNotExist): // deleted meanwhile
			continue
		case err != nil:
			return err
		case info.Mode().IsRegular():
			if !yield(describe(c.key, info), nil) {
				return errStopped
			}
		case info.IsDir() && !c.link:
			err = d.walk(ctx, c.key, links, yield)
		case info.IsDir() && !slices.ContainsFunc(links, func(l fs.FileInfo) bool { return os.SameFile(l, info) }):
			err = d.walk(ctx, c.key, append(links, info), yield)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *Dir) isFolder(parent string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(d.path(parent + entry.Name()))
	return err == nil && info.IsDir()
}

// sortedFolders is how many names Folders holds and sorts at a time.
const sortedFolders = 1 << 15

// Folders implements Bucket.
func (d *Dir) Folders(ctx context.Context, folder string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if err := d.folders(ctx, folder, yield); err != nil && !errors.Is(err, fs.ErrNotExist) {
			yield("", fault("list", d, folder, plain(err)))
		}
	}
}

func (d *Dir) folders(ctx context.Context, folder string, yield func(string, error) bool) error {
	if err := checkFolder(ctx, folder); err != nil {
		return err
	}
	f, err := os.Open(d.path(folder))
	if err != nil {
		return err
	}
	defer f.Close()
	for {
		entries, err := f.ReadDir(sortedFolders)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		for _, entry := range entries {
			if err := ctx.Err(); err != nil {
				return err
			}
			if entry.Name() != privateFolder && d.isFolder(folder, entry) && !yield(entry.Name(), nil) {
				return nil
			}
		}
	}
}

// FoldsNames reports whether two keys that differ in letter case, or in how an accent is composed,
// may be one object in b.
func FoldsNames(b Bucket) bool {
	d, ok := b.(*Dir)
	if !ok {
		return false
	}
	if runtime.GOOS != "linux" {
		return true
	}
	// Look for a folder under another spelling: the private one, else the nearest that exists.
	path, _ := filepath.Abs(d.path(privateFolder))
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		name := filepath.Base(path)
		respelled := strings.ToUpper(name)
		if respelled == name {
			respelled = strings.ToLower(name)
		}
		if info, err := os.Stat(path); err == nil && respelled != name {
			other, err := os.Stat(filepath.Join(filepath.Dir(path), respelled))
			return err == nil && os.SameFile(info, other)
		}
	}
	return false
}

// removeEmpty removes a folder and its parents for as long as they are empty, as on S3.
func (d *Dir) removeEmpty(path string) {
	for path != d.root && syscall.Rmdir(path) == nil {
		path = filepath.Dir(path)
	}
}
