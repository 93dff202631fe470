package rule

import (
	"math"
	"slices"

	"github.com/hearth/hearth/kernels/lanes"
)

// mostPasses ends the second step if the centres keep trading members.
const mostPasses = 20

// thresholdClusters clusters the rows of items, which have length 1 or 0, by their cosine, in
// three steps. It returns each row's cluster.
//
//  1. Each item joins the most similar centre above join and moves it, or starts a cluster.
//  2. The same again, but centres move only after each pass, until they settle.
//  3. The closest two clusters merge while they are more similar than merge.
func thresholdClusters(items lanes.Matrix, join, merge float32) []int {
	c := centres{items: items, labels: slices.Repeat([]int{-1}, items.Rows), unit: lanes.New(items.Rows, items.Lanes)}
	for i := range c.labels {
		c.assign(i, join)
		c.move(c.labels[i])
	}
	for range mostPasses {
		before := slices.Clone(c.labels)
		for i := range c.labels {
			c.assign(i, join)
		}
		if slices.Equal(before, c.labels) {
			break
		}
		for cluster := range c.count {
			c.move(cluster)
		}
	}
	c.mergeAbove(merge)
	return c.labels
}

// centres are the mean directions of clusters. That of an empty cluster is zero.
type centres struct {
	items, unit lanes.Matrix
	count       int
	labels      []int
}

func (c *centres) similarities(to []float32) []float32 {
	values := make([]float32, c.count)
	if c.count > 0 {
		lanes.Dots(values, c.unit.Slice(0, c.count), to)
	}
	return values
}

// assign puts an item with the most similar centre or, if none is similar enough, on its own.
func (c *centres) assign(item int, join float32) {
	values := c.similarities(c.items.Row(item))
	if len(values) > 0 && slices.Max(values) > join {
		c.labels[item] = slices.Index(values, slices.Max(values))
		return
	}
	c.labels[item] = -1
	free := 0
	for slices.Contains(c.labels, free) {
		free++
	}
	c.labels[item], c.count = free, max(c.count, free+1)
	c.move(free)
}

func (c *centres) move(cluster int) {
	centre := c.unit.Row(cluster)
	clear(centre)
	for item, label := range c.labels {
		if label == cluster {
			for i, x := range c.items.Row(item) {
				centre[i] += x
			}
		}
	}
	normalise(centre)
}

func (c *centres) mergeAbove(least float32) {
	table := make([][]float32, c.count)
	for a := range table {
		table[a] = c.similarities(c.unit.Row(a))
	}
	for {
		into, from, best := -1, -1, least
		for a, row := range table {
			for b, similarity := range row[:a] {
				if similarity > best {
					into, from, best = b, a, similarity
				}
			}
		}
		if into < 0 {
			return
		}
		for item, label := range c.labels {
			if label == from {
				c.labels[item] = into
			}
		}
		for _, changed := range []int{from, into} {
			c.move(changed)
			table[changed] = c.similarities(c.unit.Row(changed))
			for other, similarity := range table[changed] {
				table[other][changed] = similarity
			}
		}
	}
}

// normalise scales a vector to length 1, unless it is zero.
func normalise(vector []float32) {
	squares := 0.0
	for _, x := range vector {
		squares += float64(float64(x) * float64(x))
	}
	if squares > 0 {
		shrink := 1 / math.Sqrt(squares)
		for i, x := range vector {
			vector[i] = float32(float64(x) * shrink)
		}
	}
}
