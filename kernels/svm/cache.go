package svm

// cache keeps kernel columns in a bounded space. When that is full it reuses a column that has
// not been asked for since the last sweep (the clock algorithm).
type cache struct {
	limit  int // in values
	space  []float32
	length int     // of a column
	slots  int     // how many columns fit
	slotOf []int32 // by column; -1 if it is not held
	held   []slot
	hand   int
}

type slot struct {
	column int32
	used   bool
}

// reset empties the cache for a square matrix of n columns.
func (c *cache) reset(n int) {
	// One step of the solver holds two columns at once.
	c.length, c.slots = n, min(n, max(2, c.limit/n))
	if need := c.slots * n; need > len(c.space) {
		c.space = make([]float32, max(need, min(c.limit, 2*len(c.space))))
	}
	c.slotOf, c.held, c.hand = c.slotOf[:0], c.held[:0], 0
	for range n {
		c.slotOf = append(c.slotOf, -1)
	}
}

// get returns the space for a column and whether it already holds the values. It never evicts
// the column named by keep.
func (c *cache) get(column, keep int) (values []float32, filled bool) {
	at := int(c.slotOf[column])
	filled = at >= 0
	switch {
	case filled:
	case len(c.held) < c.slots:
		at, c.held = len(c.held), append(c.held, slot{})
	default:
		for c.held[c.hand].used || int(c.held[c.hand].column) == keep {
			c.held[c.hand].used = false
			c.hand = (c.hand + 1) % c.slots
		}
		at, c.hand = c.hand, (c.hand+1)%c.slots
		c.slotOf[c.held[at].column] = -1
	}
	c.held[at], c.slotOf[column] = slot{int32(column), true}, int32(at)
	return c.space[at*c.length:][:c.length], filled
}
