package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func begin(name, signature string) {
	build.TEXT(name+"AVX2", build.NOSPLIT, signature)
	build.Doc(fmt.Sprintf("%sAVX2 is %sGo for whole vectors.", name, name))
	build.Pragma("noescape")
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

func base(param string) reg.Register { return build.Load(build.Param(param).Base(), build.GP64()) }

// slice loads a parameter's address and its length in bytes.
func slice(param string) (address, bytes reg.Register) {
	return base(param), floatsInBytes(build.Load(build.Param(param).Len(), build.GP64()))
}

func floatsInBytes(n reg.Register) reg.Register {
	build.SHLQ(operand.U8(2), n)
	return n
}

func vector(address reg.Register, i int) operand.Mem {
	return operand.Mem{Base: address, Disp: i * vectorBytes}
}

// inEveryLane loads a float32 parameter into each lane of a vector.
func inEveryLane(param string) reg.VecVirtual {
	address, err := build.Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	v := build.YMM()
	build.VBROADCASTSS(address.Addr, v)
	return v
}

func zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = build.YMM()
		build.VXORPS(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

func load(address reg.Register, vectors []reg.VecVirtual) {
	for i, v := range vectors {
		build.VMOVUPS(vector(address, i), v)
	}
}

func store(vectors []reg.VecVirtual, address reg.Register) {
	for i, v := range vectors {
		build.VMOVUPS(v, vector(address, i))
	}
}

// while emits: for ; left >= step; left -= step { body() }.
func while(name string, left reg.Register, step int, body func()) {
	build.Label(name)
	build.CMPQ(left, operand.U32(step))
	build.JL(operand.LabelRef(name + "Done"))
	body()
	build.SUBQ(operand.U32(step), left)
	build.JMP(operand.LabelRef(name))
	build.Label(name + "Done")
}

// loop emits: for ; at < limit; at += step { body() }.
func loop(name string, at, limit reg.Register, step operand.Op, body func()) {
	build.JMP(operand.LabelRef(name + "Test"))
	build.Label(name)
	body()
	build.ADDQ(step, at)
	build.Label(name + "Test")
	build.CMPQ(at, limit)
	build.JL(operand.LabelRef(name))
}

// count is loop from zero.
func count(name string, limit reg.Register, step int, body func(at reg.Register)) {
	at := build.GP64()
	build.XORQ(at, at)
	loop(name, at, limit, operand.U8(step), func() { body(at) })
}

// eachValue runs body for each value of a slice, with that value in every lane.
func eachValue(name string, values, bytes reg.Register, body func(value reg.VecVirtual)) {
	count(name+"Rows", bytes, 4, func(at reg.Register) {
		value := build.YMM()
		build.VBROADCASTSS(vector(values, 0).Idx(at, 1), value)
		body(value)
	})
}

// blocks covers a row of left bytes with the widest blocks of vectors that fit, advancing the
// cursors after each. A block's sums stay in registers, and are independent of each other.
func blocks(widest int, left reg.Register, cursors []reg.Register, body func(name string, vectors int)) {
	for vectors := widest; vectors >= 1; vectors /= 2 {
		name := fmt.Sprintf("block%d", vectors)
		while(name, left, vectors*vectorBytes, func() {
			body(name, vectors)
			for _, cursor := range cursors {
				build.ADDQ(operand.U32(vectors*vectorBytes), cursor)
			}
		})
	}
}
