package main

import (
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
