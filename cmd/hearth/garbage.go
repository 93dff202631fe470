package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// collectClosely lets garbage reach 16 MB or a quarter of the live heap, rather than all of it,
// for the rest of the process. It suits a heap of events: they hold no pointers, so collecting
// often costs little.
func collectClosely() {
	const room = 16 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(25, int(100*room/max(live[0].Value.Uint64(), room/4))))
	// This object dies in the next collection, which is the time to look again.
	runtime.AddCleanup(new([32]byte), func(struct{}) { collectClosely() }, struct{}{})
}
