package bucket

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Keys share this many locks. Every process must agree on the number, so it never changes.
const lockStripes = 16

type dirWriter struct {
	// A goroutine waits here rather than in the file lock, where it would hold a thread.
	stripes [lockStripes]sync.Mutex
	swept   sync.Once
	disk    disk
}

// Put implements Bucket. It starts again if RemoveDrafts takes its draft.
func (d *Dir) Put(ctx context.Context, key string, data []byte, when Condition) (Version, error) {
	version, err := d.write(ctx, key, bytes.NewReader(data), when)
	for try := 1; try < mostDrafts && errors.Is(err, errDraftRemoved); try++ {
		version, err = d.write(ctx, key, bytes.NewReader(data), when)
	}
	return version, fault("write", d, key, err)
}

// Upload implements Bucket.
func (d *Dir) Upload(ctx context.Context, key string, r io.Reader) error {
	_, err := d.write(ctx, key, r, Always())
	return fault("write", d, key, err)
}

// write fills and syncs a draft, renames it under the key's lock, and syncs the folder.
func (d *Dir) write(ctx context.Context, key string, r io.Reader, when Condition) (Version, error) {
	path, err := d.file(ctx, key)
	if err != nil {
		return "", err
	}
	d.swept.Do(func() { _ = d.removeDrafts(24 * time.Hour) }) // only to free the space
	draft := d.path(draftsFolder + rand.Text())
	d.disk.writers.Add(1)
	defer d.disk.writers.Add(-1)
	var version Version
	var folders madeFolders
	if err = d.fill(draft, r, &folders); err == nil {
		version, err = d.publish(draft, key, when, &folders)
	}
	if err != nil {
		removal := os.Remove(draft)
		if errors.Is(err, fs.ErrNotExist) && errors.Is(removal, fs.ErrNotExist) {
			err = errDraftRemoved
		}
		return "", err
	}
	return version, d.disk.syncFolders(append(folders.parents, filepath.Dir(path))...)
}

func (d *Dir) fill(path string, r io.Reader, folders *madeFolders) error {
	var f *os.File
	err := folders.create(path, func() (err error) {
		f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, r); err == nil {
		err = d.disk.sync(f)
	}
	return errors.Join(err, f.Close())
}

func (d *Dir) publish(draft, key string, when Condition, folders *madeFolders) (Version, error) {
	unlock, err := d.lock(key)
	if err != nil {
		return "", err
	}
	defer unlock()

	path := d.path(key)
	var current Object
	if info, err := os.Stat(path); err == nil {
		current = describe(key, info)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if when.set && when.seen != current.Version {
		return "", ErrConflict
	}
	info, err := stampAfter(draft, current.Modified)
	if err != nil {
		return "", err
	}
	rename := func() error { return os.Rename(draft, path) }
	return describe(key, info).Version, folders.create(path, func() error { return afterReaders(rename) })
}

// stampAfter makes sure that a file's time is later than earlier, however coarse the file
// system's clock. Otherwise two writes of one size could have one version.
func stampAfter(path string, earlier time.Time) (fs.FileInfo, error) {
	for step := time.Microsecond; step < time.Minute; step *= 4 {
		info, err := os.Stat(path)
		if err != nil || info.ModTime().After(earlier) {
			return info, err
		}
		if err := os.Chtimes(path, time.Time{}, earlier.Add(step)); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("the file system does not keep modification times")
}

func (d *Dir) lock(key string) (unlock func(), err error) {
	stripe := int(crc32.ChecksumIEEE([]byte(key)) % lockStripes)
	d.stripes[stripe].Lock()
	file := flock.New(d.path(privateFolder+"/lock-"+strconv.Itoa(stripe)), flock.SetPermissions(0o666))
	if err := new(madeFolders).create(file.Path(), file.Lock); err != nil {
		d.stripes[stripe].Unlock()
		return nil, err
	}
	return func() {
		_ = file.Unlock() // closes the file, which frees the lock in any case
		d.stripes[stripe].Unlock()
	}, nil
}

// madeFolders makes folders as they are needed, and notes their parents, which must then be synced.
type madeFolders struct{ parents []string }

// create runs an action that creates path, making its folder if that turns out to be missing. It
// tries again because a Delete may remove the new folder while it is still empty.
func (m *madeFolders) create(path string, action func() error) error {
	err := action()
	for try := 0; try < 16 && errors.Is(err, fs.ErrNotExist); try++ {
		if err = m.make(filepath.Dir(path)); err == nil {
			err = action()
		}
	}
	return err
}

func (m *madeFolders) make(path string) error {
	parent := filepath.Dir(path)
	err := os.Mkdir(path, 0o777)
	if errors.Is(err, fs.ErrNotExist) && parent != path {
		if err = m.make(parent); err == nil {
			err = os.Mkdir(path, 0o777)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	m.parents = append(m.parents, parent)
	return nil
}

// afterReaders repeats an action for a while on Windows, which cannot replace or remove a file
// that is open.
func afterReaders(action func() error) error {
	err := action()
	for wait := time.Millisecond; runtime.GOOS == "windows" && wait < 2*time.Second; wait *= 2 {
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			break
		}
		time.Sleep(wait)
		err = action()
	}
	return err
}

// Delete implements Bucket.
func (d *Dir) Delete(ctx context.Context, key string) error {
	_, err := d.remove(ctx, key)
	return fault("delete", d, key, err)
}

func (d *Dir) remove(ctx context.Context, key string) (removed int, err error) {
	path, err := d.file(ctx, key)
	if err != nil {
		return 0, err
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	unlock, err := d.lock(key)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := afterReaders(func() error { return os.Remove(path) }); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, plain(err)
	}
	d.removeEmpty(filepath.Dir(path))
	return 1, nil
}

// Purge implements Bucket. It removes a symbolic link, never what the link leads to.
func (d *Dir) Purge(ctx context.Context, keyOrFolder string, keepCurrent bool) (removed int, err error) {
	switch {
	case isFolder(keyOrFolder):
		removed, err = d.removeFolder(ctx, keyOrFolder[:len(keyOrFolder)-1])
	case !keepCurrent:
		removed, err = d.remove(ctx, keyOrFolder)
	}
	return removed, fault("delete", d, keyOrFolder, err)
}

func (d *Dir) removeFolder(ctx context.Context, name string) (removed int, err error) {
	path, err := d.file(ctx, name)
	if err != nil {
		return 0, err
	}
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() {
			removed++
		}
		return nil // RemoveAll reports what cannot be reached
	})
	if err := os.RemoveAll(path); err != nil {
		return 0, err
	}
	d.removeEmpty(filepath.Dir(path))
	return removed, d.disk.syncFolders(filepath.Dir(path))
}
