package bucket_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/storage/bucket"
)

func TestConditionsHoldAcrossProcesses(t *testing.T) {
	const variable = "HEARTH_TEST_COUNTER_DIR"
	if dir := os.Getenv(variable); dir != "" {
		if err := increment(t.Context(), bucket.NewDir(dir), 40); err != nil {
			t.Fatal(err)
		}
		return
	}
	dir := t.TempDir()
	var children []*exec.Cmd
	for range 3 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+dir)
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		children = append(children, child)
	}
	for _, child := range children {
		if err := child.Wait(); err != nil {
			t.Error(err)
		}
	}
	wantText(t, bucket.NewDir(dir), "counter", "0120")
}

func TestVersionMovesOnThoughTheClockDoesNot(t *testing.T) {
	dir := t.TempDir()
	b := bucket.NewDir(dir)
	put(t, b, "k", "1")
	ahead := time.Now().Add(time.Hour)
	if err := os.Chtimes(filepath.Join(dir, "k"), ahead, ahead); err != nil {
		t.Fatal(err)
	}
	put(t, b, "k", "2")
	if object, err := b.Stat(t.Context(), "k"); err != nil || !object.Modified.After(ahead) {
		t.Errorf("the new version has the time %v, %v", object.Modified, err)
	}
}

func TestLinksAreFollowedButNeverPurgedThrough(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	dir, elsewhere := t.TempDir(), t.TempDir()
	put(t, bucket.NewDir(elsewhere), "day.csv", "rows")
	for _, link := range []string{filepath.Join(dir, "h"), filepath.Join(elsewhere, "cycle")} {
		if err := os.Symlink(elsewhere, link); err != nil {
			t.Fatal(err)
		}
	}
	b := bucket.NewDir(dir)
	wantKeys(t, b, "", "h/day.csv")
	if _, err := b.Purge(t.Context(), "h/", false); err != nil {
		t.Fatal(err)
	}
	wantKeys(t, b, "")
	wantText(t, bucket.NewDir(elsewhere), "day.csv", "rows")
}

func TestRemovingDraftsFailsNoWriter(t *testing.T) {
	b := bucket.NewDir(t.TempDir())
	for range 50 {
		var writer errgroup.Group
		writer.Go(func() error { return increment(t.Context(), b, 2) })
		for range 5 {
			time.Sleep(100 * time.Microsecond)
			if err := bucket.RemoveDrafts(b); err != nil {
				t.Error(err)
			}
		}
		if err := writer.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	wantText(t, b, "counter", "0100")
}

func TestFoldsNamesAgreesWithTheFileSystem(t *testing.T) {
	b := bucket.NewDir(t.TempDir())
	put(t, b, "a", "x")
	_, err := b.Stat(t.Context(), "A")
	if want := err == nil || runtime.GOOS != "linux"; bucket.FoldsNames(b) != want {
		t.Errorf("FoldsNames = %v", !want)
	}
}
