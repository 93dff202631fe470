package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// collectClosely lets garbage reach a quarter of the live heap, rather than all of it, for the
// rest of the process. Events hold no pointers, so collecting them often costs little. A heap
// that is small, or full of pointers, gets more room.
func collectClosely() {
	const least = 16 << 20
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live, scanned := max(heap[0].Value.Uint64(), least/4), heap[1].Value.Uint64()
	debug.SetGCPercent(int(100 * max(least, live/4, min(scanned, live)) / live))
	// This object dies in the next collection, which is the time to look again.
	runtime.AddCleanup(new([32]byte), func(struct{}) { collectClosely() }, struct{}{})
}

// spareCollector lets the heap grow by percent between collections, up to a limit, unless the
// environment says otherwise. It never lowers a limit that was set before.
func spareCollector(limit int64, percent int) (undo func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	oldLimit := debug.SetMemoryLimit(-1)
	if oldLimit != math.MaxInt64 {
		limit = max(limit, oldLimit)
	}
	debug.SetMemoryLimit(limit)
	oldPercent := debug.SetGCPercent(percent)
	return func() { debug.SetMemoryLimit(oldLimit); debug.SetGCPercent(oldPercent) }
}
