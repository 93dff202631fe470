package archive

import "github.com/hearth/hearth/kernels/timeline"

// Tail is the events that would differ if a file went on: those of a last line that has no line
// end, and of a label that still holds. Many whole files end so, and so does one that is still
// being copied. Only a later version of the file can tell which it was.
type Tail struct {
	Household string
	Events    []timeline.Event
	FileBytes int64 // the length of the file as it was read
}

// markUnfinished says that the events from here on are the file's tail.
func (b *builder) markUnfinished() {
	if b.unfinished < 0 {
		b.unfinished = len(b.events)
	}
}

// tail returns nil if the builder has no unfinished events.
func (b *builder) tail() *Tail {
	if b.unfinished < 0 || b.unfinished == len(b.events) {
		return nil
	}
	tail := &Tail{Household: b.households.list[b.events[b.unfinished].household]}
	for i := b.unfinished; i < len(b.events); i++ {
		e := b.events[i]
		event := timeline.Event{
			Time:    timeline.Stamp{Nanos: e.time, Offset: e.offset},
			Channel: b.channels.list[e.channel],
			Value:   b.values.list[e.value],
		}
		if i < len(b.ends) {
			event.End = b.ends[i]
		}
		tail.Events = append(tail.Events, event)
	}
	return tail
}
