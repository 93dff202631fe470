package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/*.txtar")

// TestMain puts the real command on PATH as `hearth`, for scripts and for exec.Command.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"hearth": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"unpack": unpackFixture},
	})
}

// unpackFixture is the script command `unpack FOLDER DEST`, which copies a folder of testdata.
func unpackFixture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join("testdata", args[0]))))
}
