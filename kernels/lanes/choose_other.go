//go:build !amd64 || purego

package lanes

func weigh(dst, x, weights []float32, at, step int, add bool) {
	weighGo(dst, x, weights, at, step, add)
}

func squaredDistances(dst, x, point []float32) { squaredDistancesGo(dst, x, point) }

func dots(dst, x, weights []float32) { dotsGo(dst, x, weights) }

func runningSquares(dst, x []float32, order []int32, stride int) {
	runningSquaresGo(dst, x, order, stride)
}

func scaleAndCap(x []float32, scale, limit float32) { scaleAndCapGo(x, scale, limit) }

func saturate(x []float32, half float32) { saturateGo(x, half) }

func least(values []float32, rows []int32, x []float32) { leastGo(values, rows, x) }
