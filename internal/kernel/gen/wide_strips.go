package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// wideStrips emits kernel.RunWideStrips.
func wideStrips() {
	TEXT("wideStripsAVX2", NOSPLIT, "func(job *byte, exponents *int64, cursor *byte)")
	const cursorWord, cursorKind, cursorLeft = 0, 8, 16
	job, exponents, cursor := Load(Param("job"), GP64()), Load(Param("exponents"), GP64()), Load(Param("cursor"), GP64())
	w := wideStrip{scratch: load64(at(job, jobScratch)), exponents: exponents, zero: everyLane(0)}
	for i := range w.least {
		from, length := plainRange(1 + i)
		w.least[i], w.most[i] = everyLane(from), everyLane(from+length)
	}
	g := eachStrip(job, func(g group) {
		LEAQ(indexed(g.pc, load64(at(cursor, cursorWord)), 4), g.pc)
		MOVQ(at(cursor, cursorKind), g.kind)
		MOVQ(at(cursor, cursorLeft), g.count)
		TESTQ(g.count, g.count)
		JNZ(LabelRef("strip_dispatch"))
		JMP(LabelRef("strip_next"))
	}, w.sum)
	XORQ(g.count, g.count)
	Label("not_plain")
	SUBQ(at(job, jobStrips), g.pc)
	SHRQ(Imm(2), g.pc)
	MOVQ(g.pc, at(cursor, cursorWord))
	MOVQ(g.kind, at(cursor, cursorKind))
	MOVQ(g.count, at(cursor, cursorLeft))
	VZEROUPPER()
	RET()
}

func everyLane(bits int64) reg.VecVirtual {
	half, x := XMM(), YMM()
	VMOVQ(load64(I64(bits)), half)
	VPBROADCASTQ(half, x)
	return x
}

// wideStrip holds the registers that last through all strips. The bounds are for one term, and for several.
type wideStrip struct {
	scratch, exponents reg.Register
	zero               reg.VecVirtual
	least, most        [2]reg.VecVirtual
}

func (w wideStrip) sum(s *strip, terms int) {
	apply := func(instruction func(...Op), operands ...Op) reg.VecVirtual {
		x := s.register()
		instruction(append(operands, x)...)
		return x
	}
	compare := func(predicate uint64, x, y Op) reg.VecVirtual {
		found := s.register()
		VCMPPD(Imm(predicate), x, y, found)
		return found
	}
	narrowed := func(x reg.VecVirtual) Op {
		if s.vector < 4 {
			return x.AsX()
		}
		return x
	}
	const equal, below, above = 0, 1, 14
	to := s.next()
	// some and every have the bits that the exponent of some live term has, and of every one.
	var total, exponent, allDead, some, every reg.VecVirtual
	for t := range terms {
		a, b := s.operand(0, w.scratch, w.exponents), s.operand(1, w.scratch, w.exponents)
		x, y := s.load(a[0]), s.load(b[0])
		sum := apply(VPADDQ, s.load(a[1]), s.load(b[1]))
		product, dead := apply(VMULPD, x, y), compare(equal, narrowed(w.zero), apply(VMINPD, x, y))
		switch {
		case terms == 1:
			total, exponent, allDead = product, sum, dead
		case t == 0:
			total, exponent, allDead, some, every = product, sum, dead, apply(VANDNPD, sum, dead), apply(VORPD, sum, dead)
		default:
			s.gather(s.largest, product, total)
			VANDPD(dead, allDead, allDead)
			VORPD(apply(VANDNPD, sum, dead), some, some)
			VANDPD(apply(VORPD, sum, dead), every, every)
		}
	}
	bound := min(terms, 2) - 1
	bad := apply(VORPD, compare(below, narrowed(w.least[bound]), total), compare(above, narrowed(w.most[bound]), total))
	if terms > 1 {
		VORPD(apply(VXORPD, some, every), bad, bad)
		// A zero keeps the exponent of its first term, which is likely that of its neighbours.
		exponent = apply(VORPD, some, apply(VANDPD, exponent, allDead))
	}
	VPTEST(bad, allDead)
	JCC(LabelRef("not_plain"))
	s.move(total, indexed(w.scratch, to, 1))
	s.move(exponent, indexed(w.exponents, to, 1))
	s.advance()
}
