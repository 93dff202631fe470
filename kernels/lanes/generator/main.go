// Command generator writes the AVX2 kernels of package lanes. It is a module of its own so that
// hearth does not depend on avo.
//
// Each kernel must give the same bits as its twin in ../twins.go: it keeps the twin's order of
// additions and never uses a fused multiply-add.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

func main() {
	build.ConstraintExpr("!purego")
	weigh()
	squaredDistances()
	dots()
	runningSquares()
	scaleAndCap()
	saturate()
	least()
	build.Generate()
}

func weigh() {
	begin("weigh", "func(dst, x, weights []float32, at, step int, add bool)")
	dst, left := slice("dst")
	x, ring := slice("x")
	weights, rows := slice("weights")
	first, step := floatsInBytes(build.Load(build.Param("at"), build.GP64())), floatsInBytes(build.Load(build.Param("step"), build.GP64()))
	add := build.Load(build.Param("add"), build.GP8())

	blocks(8, left, []reg.Register{dst, x}, func(name string, vectors int) {
		sums := zeros(vectors)
		build.TESTB(add, add)
		build.JZ(operand.LabelRef(name + "Sum"))
		load(dst, sums)
		build.Label(name + "Sum")
		at, wrapped := build.GP64(), build.GP64()
		build.MOVQ(first, at)
		eachValue(name, weights, rows, func(weight reg.VecVirtual) {
			for i, sum := range sums {
				product := build.YMM()
				build.VMULPS(vector(x, i).Idx(at, 1), weight, product)
				build.VADDPS(product, sum, sum)
			}
			build.ADDQ(step, at)
			build.MOVQ(at, wrapped)
			build.SUBQ(ring, wrapped)
			build.CMOVQGE(wrapped, at)
		})
		store(sums, dst)
	})
	end()
}

func squaredDistances() {
	begin("squaredDistances", "func(dst, x, point []float32)")
	dst, left := slice("dst")
	x := base("x")
	point, rows := slice("point")
	stride := build.GP64()
	build.MOVQ(left, stride)

	blocks(8, left, []reg.Register{dst, x}, func(name string, vectors int) {
		sums, row := zeros(vectors), build.GP64()
		build.MOVQ(x, row)
		eachValue(name, point, rows, func(p reg.VecVirtual) {
			for i, sum := range sums {
				d := build.YMM()
				build.VSUBPS(vector(row, i), p, d)
				build.VMULPS(d, d, d)
				build.VADDPS(d, sum, sum)
			}
			build.ADDQ(stride, row)
		})
		store(sums, dst)
	})
	end()
}

func dots() {
	begin("dots", "func(dst, x, weights []float32)")
	dst, left := slice("dst")
	x := base("x")
	weights, stride := slice("weights")

	// A row's sum is one chain of additions, so four rows are summed at once to hide their latency.
	for _, rows := range []int{4, 1} {
		name := fmt.Sprintf("rows%d", rows)
		while(name, left, 4*rows, func() {
			sums, starts := zeros(rows), make([]reg.Register, rows)
			for i := range starts {
				starts[i] = build.GP64()
				build.MOVQ(x, starts[i])
				build.ADDQ(stride, x)
			}
			count(name+"Lanes", stride, vectorBytes, func(at reg.Register) {
				weight := build.YMM()
				build.VMOVUPS(vector(weights, 0).Idx(at, 1), weight)
				for i, sum := range sums {
					product := build.YMM()
					build.VMULPS(vector(starts[i], 0).Idx(at, 1), weight, product)
					build.VADDPS(product, sum, sum)
				}
			})
			for i, sum := range sums {
				half := build.XMM()
				build.VEXTRACTF128(operand.U8(1), sum, half)
				build.VADDPS(half, sum.AsX(), half)
				build.VHADDPS(half, half, half)
				build.VHADDPS(half, half, half)
				build.VMOVSS(half, operand.Mem{Base: dst, Disp: 4 * i})
			}
			build.ADDQ(operand.U8(4*rows), dst)
		})
	}
	end()
}

func runningSquares() {
	begin("runningSquares", "func(dst, x []float32, order []int32, stride int)")
	dst, x := base("dst"), base("x")
	order, steps := slice("order")
	stride, left := floatsInBytes(build.Load(build.Param("stride"), build.GP64())), build.GP64()
	build.MOVQ(stride, left)

	blocks(4, left, []reg.Register{x}, func(name string, vectors int) {
		sums := zeros(vectors)
		count(name+"Steps", steps, 4, func(at reg.Register) {
			row, squares := build.GP64(), build.YMM()
			build.MOVLQSX(vector(order, 0).Idx(at, 1), row)
			build.IMULQ(stride, row)
			place := vector(dst, 0).Idx(at, vectorBytes/4)
			build.VMOVUPS(place, squares)
			for i, sum := range sums {
				square := build.YMM()
				build.VADDPS(vector(x, i).Idx(row, 1), sum, sum)
				build.VMULPS(sum, sum, square)
				build.VADDPS(square, squares, squares)
			}
			build.VMOVUPS(squares, place)
		})
	})
	end()
}

func scaleAndCap() {
	begin("scaleAndCap", "func(x []float32, scale, limit float32)")
	x, size := slice("x")
	scale, limit := inEveryLane("scale"), inEveryLane("limit")
	count("vectors", size, vectorBytes, func(at reg.Register) {
		v, place := build.YMM(), vector(x, 0).Idx(at, 1)
		build.VMULPS(place, scale, v)
		build.VMINPS(limit, v, v) // in this order NaN becomes the limit
		build.VMOVUPS(v, place)
	})
	end()
}

func saturate() {
	begin("saturate", "func(x []float32, half float32)")
	x, size := slice("x")
	zero, half := zeros(1)[0], inEveryLane("half")
	count("vectors", size, vectorBytes, func(at reg.Register) {
		v, sum, place := build.YMM(), build.YMM(), vector(x, 0).Idx(at, 1)
		build.VMOVUPS(place, v)
		build.VMAXPS(zero, v, v) // in this order NaN and -0 become 0
		build.VADDPS(half, v, sum)
		build.VDIVPS(sum, v, v)
		build.VMOVUPS(v, place)
	})
	end()
}

func least() {
	begin("least", "func(values []float32, rows []int32, x []float32)")
	values, left := slice("values")
	rows := base("rows")
	x, size := slice("x")
	stride, minusOne := build.GP64(), build.YMM()
	build.MOVQ(left, stride)
	build.VPCMPEQD(minusOne, minusOne, minusOne)

	blocks(4, left, []reg.Register{values, rows, x}, func(name string, vectors int) {
		best, bestRows, row, at := zeros(vectors), zeros(vectors), zeros(1)[0], build.GP64()
		load(x, best)
		build.MOVQ(stride, at)
		loop(name+"Rows", at, size, stride, func() {
			build.VPSUBD(minusOne, row, row)
			for i := range best {
				const lessThan = 1
				v, smaller := build.YMM(), build.YMM()
				build.VMOVUPS(vector(x, i).Idx(at, 1), v)
				build.VCMPPS(operand.U8(lessThan), best[i], v, smaller)
				build.VMINPS(best[i], v, best[i]) // in this order it is v only if v < best
				build.VBLENDVPS(smaller, row, bestRows[i], bestRows[i])
			}
		})
		store(best, values)
		store(bestRows, rows)
	})
	end()
}
