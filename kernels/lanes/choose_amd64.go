//go:build !purego

package lanes

import "golang.org/x/sys/cpu"

// GODEBUG=cpu.avx2=off chooses the twins.

func weigh(dst, x, weights []float32, at, step int, add bool) {
	if cpu.X86.HasAVX2 {
		weighAVX2(dst, x, weights, at, step, add)
	} else {
		weighGo(dst, x, weights, at, step, add)
	}
}

func squaredDistances(dst, x, point []float32) {
	if cpu.X86.HasAVX2 {
		squaredDistancesAVX2(dst, x, point)
	} else {
		squaredDistancesGo(dst, x, point)
	}
}

func dots(dst, x, weights []float32) {
	if cpu.X86.HasAVX2 {
		dotsAVX2(dst, x, weights)
	} else {
		dotsGo(dst, x, weights)
	}
}

func runningSquares(dst, x []float32, order []int32, stride int) {
	if cpu.X86.HasAVX2 {
		runningSquaresAVX2(dst, x, order, stride)
	} else {
		runningSquaresGo(dst, x, order, stride)
	}
}

func scaleAndCap(x []float32, scale, limit float32) {
	if cpu.X86.HasAVX2 {
		scaleAndCapAVX2(x, scale, limit)
	} else {
		scaleAndCapGo(x, scale, limit)
	}
}

func saturate(x []float32, half float32) {
	if cpu.X86.HasAVX2 {
		saturateAVX2(x, half)
	} else {
		saturateGo(x, half)
	}
}

func least(values []float32, rows []int32, x []float32) {
	if cpu.X86.HasAVX2 {
		leastAVX2(values, rows, x)
	} else {
		leastGo(values, rows, x)
	}
}
