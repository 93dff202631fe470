package archive

import (
	"github.com/hearth/hearth/kernels/timeline"
)

// gathering is one household's rows so far. It keeps them in pieces and joins those once, since a
// Log that grows to millions of rows leaves several times its size behind.
type gathering struct {
	first timeline.Log
	later []*timeline.Log
	rows  int
}

// pieceRows is how far a piece grows by taking in others.
const pieceRows = 1 << 15

// add takes over a batch's part. The error names a limit that the household has passed.
func (g *gathering) add(part *timeline.Log) error {
	last := &g.first
	if n := len(g.later); n > 0 {
		last = g.later[n-1]
	}
	g.rows += part.Len()
	if last.Len() >= pieceRows {
		last = new(timeline.Log)
		g.later = append(g.later, last)
	}
	if last.Len() == 0 && part.Len() > sharedRows {
		*last = *part
	} else {
		last.Extend(part)
	}
	return checkSize(g.first.Household, g.rows, len(last.Channels.Words))
}

// join returns the whole Log.
func (g *gathering) join() (*timeline.Log, error) {
	log := &g.first
	log.Grow(g.rows - log.Len())
	for i, piece := range g.later {
		log.Extend(piece)
		g.later[i] = nil
		if err := checkSize(log.Household, g.rows, len(log.Channels.Words)); err != nil {
			return nil, err
		}
	}
	return log, nil
}
