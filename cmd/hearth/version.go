package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by `task dist`. Other builds take it from the module's build information.
var version string

func describeVersion() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("hearth %s (%s, %s/%s)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
