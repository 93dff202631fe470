package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// newProgress returns a bar on standard error that shows only on a terminal. A total of -1 means
// that it is not known. Finish clears the bar.
func newProgress(total int64, description string, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, append([]progressbar.Option{
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(description),
		progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(),
	}, options...)...)
}

// newByteProgress is newProgress for work that is counted in bytes.
func newByteProgress(total int64, description string) *progressbar.ProgressBar {
	return newProgress(total, description, progressbar.OptionShowBytes(true))
}

// newPipedProgress is newProgress for work that prints as it goes. The bar shows only while the
// output goes somewhere else than the terminal, where the two would garble each other.
func newPipedProgress(total int64, description string) *progressbar.ProgressBar {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		return newProgress(total, description, progressbar.OptionSetVisibility(false))
	}
	return newProgress(total, description)
}
