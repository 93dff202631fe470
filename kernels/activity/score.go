package activity

// confusion counts slices by true class and then by guess.
type confusion [][]int

func newConfusion(classes int) confusion {
	c := make(confusion, classes)
	for i := range c {
		c[i] = make([]int, classes)
	}
	return c
}

func (c confusion) add(other confusion) {
	for truth, guesses := range other {
		for guess, slices := range guesses {
			c[truth][guess] += slices
		}
	}
}

// class returns the slices that are of a class, and its precision and recall.
func (c confusion) class(class int) (slices int, precision, recall float64) {
	said := 0
	for other := range c {
		slices, said = slices+c[class][other], said+c[other][class]
	}
	right := float64(c[class][class])
	return slices, right / float64(max(1, said)), right / float64(max(1, slices))
}

// measures returns the share of slices that are right, and F: the harmonic mean of precision and
// recall, each averaged over the classes that truly occur.
func (c confusion) measures() (f, accuracy float64) {
	var precision, recall float64
	var classes, all, right int
	for class := range c {
		if slices, p, r := c.class(class); slices > 0 {
			precision, recall = precision+p, recall+r
			classes, all, right = classes+1, all+slices, right+c[class][class]
		}
	}
	return harmonic(precision, recall) / float64(classes), float64(right) / float64(all)
}

func harmonic(a, b float64) float64 {
	if a+b == 0 {
		return 0
	}
	return 2 * a * b / (a + b)
}
