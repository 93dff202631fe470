//go:build !linux

package bucket

import "os"

// syncFileSystem reports false: only Linux can sync one file system and wait for it.
func syncFileSystem(*os.File) bool { return false }
