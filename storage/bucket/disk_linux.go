package bucket

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystem writes out all of the file system that f lies in, and reports whether it did.
// It keeps to local ones: on FUSE, for one, the call succeeds without doing so.
func syncFileSystem(f *os.File) bool {
	var info unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &info) != nil {
		return false
	}
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return unix.Syncfs(int(f.Fd())) == nil
	}
	return false
}
