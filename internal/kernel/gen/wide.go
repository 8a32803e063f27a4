package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// exponentStep divides the exponents of exact sums, so that numbers of a size have the same one.
const exponentStep = 512

// plainRange returns the bits of the least sum that underflow cannot have changed, and how far
// above them those of the largest are. A product on its own could go further, but its readers would then seldom be plain.
func plainRange(terms int) (least, span int64) {
	if terms == 1 {
		return (1023 - 760) << 52, 1520 << 52
	}
	return (1023 - 500) << 52, 1000 << 52
}

func constant(bits int64) reg.VecVirtual {
	r, x := GP64(), ZMM()
	MOVQ(I64(bits), r)
	VPBROADCASTQ(r, x)
	return x
}

// apply returns a new register that holds the result of an instruction.
func apply(instruction func(...Op), operands ...Op) reg.VecVirtual {
	x := ZMM()
	instruction(append(operands, x)...)
	return x
}

// nonzero marks the lanes in which neither number is zero.
func nonzero(x, y reg.VecVirtual) reg.OpmaskVirtual {
	least, mask := apply(VMINPD, x, y), K()
	VPTESTMQ(least, least, mask)
	return mask
}

// wide emits sums of numbers that have exponents. Where a sum's terms share an exponent
// and it is plain, it is added as usual. Otherwise it goes to the code that exactly emits.
type wide struct {
	name               string
	scratch, exponents reg.Register
	// to is where the result goes, in bytes, and mask marks its lanes.
	to   reg.GPVirtual
	mask reg.OpmaskVirtual
	// none is below every exponent.
	none reg.VecVirtual
}

func newWide(function, name string) (w wide, job reg.Register) {
	TEXT(function, 0, "func(job *byte, exponents *int64)")
	job = Load(Param("job"), GP64())
	return wide{name, load64(at(job, jobScratch)), Load(Param("exponents"), GP64()), GP64(), K(), constant(math.MinInt64 / 2)}, job
}

// exactly emits the sum of any numbers. Each call of next loads a term: its two numbers, and their exponent.
func (w wide) exactly(g group, start func(terms reg.Register), next func() (x, y, exponent reg.VecVirtual)) {
	VZEROUPPER()
	RET()
	Label("exactly")
	terms := load64(g.kind)
	ANDQ(Imm(maxTerms-1), terms)
	INCQ(terms)
	start(terms)
	bias, farthest := constant(1023), constant(-1000)
	// scaled multiplies by a power of two. One below farthest is too small to change a sum either way.
	scaled := func(x, power reg.VecVirtual) reg.VecVirtual {
		return apply(VMULPD, x, apply(VPSLLQ, Imm(52), apply(VPADDQ, bias, apply(VPMAXSQ, farthest, power))))
	}
	total, top, last := constant(0), apply(VMOVDQA64, w.none), ZMM()
	Label("exact_term")
	x, y, exponent := next()
	VMOVDQA64(exponent, last)
	live, own, high := nonzero(x, y), YMM(), apply(VMOVDQA64, w.none)
	VCVTPD2DQ(apply(VADDPD, apply(VGETEXPPD, x), apply(VGETEXPPD, y)), own)
	VPADDQ(apply(VPMOVSXDQ, own), exponent, live, high)
	product := ZMM()
	VMULPD_Z(apply(VGETMANTPD, Imm(0), x), apply(VGETMANTPD, Imm(0), y), live, product)
	higher := apply(VPMAXSQ, high, top)
	earlier, term := scaled(total, apply(VPSUBQ, higher, top)), scaled(product, apply(VPSUBQ, higher, high))
	VMOVDQA64(higher, top)
	VADDPD(term, earlier, total)
	CMPQ(g.kind, Imm(uint64(g.kinds-maxTerms)))
	JB(LabelRef("exact_next"))
	VMAXPD(term, earlier, total)
	Label("exact_next")
	DECQ(terms)
	JNZ(LabelRef("exact_term"))

	// A zero keeps the exponent of its last term, which is likely that of its neighbours.
	positive := K()
	VPTESTMQ(total, total, positive)
	VPANDQ(constant(-exponentStep), apply(VPADDQ, constant(exponentStep/2), top), positive, last)
	w.store(scaled(total, apply(VPSUBQ, last, top)), last)
	DECQ(g.count)
	JNZ(LabelRef(w.name + "_dispatch"))
	JMP(LabelRef(w.name + "_next"))
}

func (w wide) store(total, exponent reg.VecVirtual) {
	if w.name == "dot" {
		VMOVSD(total.AsX(), indexed(w.scratch, w.to, 1))
		VMOVSD(exponent.AsX(), indexed(w.exponents, w.to, 1))
		return
	}
	for i, base := range []reg.Register{w.scratch, w.exponents} {
		line := apply(VMOVUPD, indexed(base, w.to, 1))
		VMOVAPD([]Op{total, exponent}[i], w.mask, line)
		VMOVUPD(line, indexed(base, w.to, 1))
	}
}

func wideDots() {
	w, job := newWide("wideDotsAVX512", "dot")
	var least, span [2]reg.GPVirtual
	for i := range least {
		from, length := plainRange(1 + i)
		least[i], span[i] = load64(I64(from)), load64(I64(length))
	}
	g := groups("dot", job, jobDots, 2, nil, func(pc reg.GPVirtual, form, terms int) {
		MOVL(at(pc, 0), w.to.As32())
		ADDQ(Imm(uint64(4+8*terms)), pc)
		total, live, first := XMM(), XMM(), GP64()
		for t := range terms {
			a, b := loadPair(at(pc, 8*(t-terms)))
			x, y, smaller, exponent := total, XMM(), live, first
			if t > 0 {
				x, smaller, exponent = XMM(), XMM(), GP64()
			}
			VMOVSD(indexed(w.scratch, a, 1), x)
			VMOVSD(indexed(w.scratch, b, 1), y)
			VMINSD(y, x, smaller)
			VMULSD(y, x, x)
			MOVQ(indexed(w.exponents, a, 1), exponent)
			ADDQ(indexed(w.exponents, b, 1), exponent)
			if t > 0 {
				vector(1).gather(form == 1, x, total)
				VORPD(smaller, live, live)
				CMPQ(exponent, first)
				JNE(LabelRef("exactly"))
			}
		}
		// A sum is plain, too, if each of its terms has a zero.
		bits, anyLive, bound := GP64(), GP64(), min(terms, 2)-1
		VMOVQ(total, bits)
		VMOVQ(live, anyLive)
		SUBQ(least[bound], bits)
		TESTQ(anyLive, anyLive)
		CMOVQEQ(anyLive, bits)
		CMPQ(bits, span[bound])
		JA(LabelRef("exactly"))
		VMOVSD(total, indexed(w.scratch, w.to, 1))
		MOVQ(first, indexed(w.exponents, w.to, 1))
	})
	term := GP64()
	w.exactly(g, func(terms reg.Register) {
		MOVQ(terms, term)
		NEGQ(term)
		LEAQ(indexed(g.pc, term, 8), term)
	}, func() (x, y, exponent reg.VecVirtual) {
		a, b := loadPair(at(term, 0))
		ADDQ(Imm(8), term)
		load := func(base, offset reg.Register) reg.VecVirtual { return apply(VPBROADCASTQ, indexed(base, offset, 1)) }
		return load(w.scratch, a), load(w.scratch, b), apply(VPADDQ, load(w.exponents, a), load(w.exponents, b))
	})
}

func widePacks() {
	const vectorBytes, termBytes = 64, 3 * 64
	w, job := newWide("widePacksAVX512", "pack")
	var least, span [2]reg.VecVirtual
	for i := range least {
		from, length := plainRange(1 + i)
		least[i], span[i] = constant(from), constant(length)
	}
	most := constant(math.MaxInt64)
	// Each term is kept on a line of the stack, in case it has to be added exactly.
	kept := GP64()
	LEAQ(AllocLocal(maxTerms*termBytes+vectorBytes).Offset(vectorBytes-1), kept)
	ANDQ(I8(-vectorBytes), kept)
	bad, apart, low, high := K(), K(), ZMM(), ZMM()
	g := eachPack(job, []reg.Register{w.scratch, w.exponents}, func(p *pack, terms int, largest bool) {
		MOVL(at(p.pc, 0), w.to.As32())
		KMOVW(at(p.pc, 4), w.mask)
		var total, exponent reg.VecVirtual
		live := K()
		for t := range terms {
			x, y := p.operand(2*t), p.operand(2*t+1)
			product, sum := apply(VMULPD, x[0], y[0]), apply(VPADDQ, x[1], y[1])
			for i, v := range []Op{x[0], y[0], sum} {
				VMOVUPD(v, at(kept, t*termBytes+i*vectorBytes))
			}
			switch mask := nonzero(x[0], y[0]); {
			case terms == 1:
				total, exponent, live = product, sum, mask
			case t == 0:
				total, exponent = product, sum
				VPBLENDMQ(sum, most, mask, low)
				VPBLENDMQ(sum, w.none, mask, high)
			default:
				vector(8).gather(largest, product, total)
				VPMINSQ(sum, low, mask, low)
				VPMAXSQ(sum, high, mask, high)
			}
		}
		const atMost, unequal, above = 2, 4, 6
		if terms > 1 {
			VPCMPQ(Imm(atMost), high, low, live)
			VMOVDQA64(high, live, exponent)
		}
		bound := min(terms, 2) - 1
		VPCMPUQ(Imm(above), span[bound], apply(VPSUBQ, least[bound], total), live, bad)
		if terms > 1 {
			VPCMPQ(Imm(unequal), high, low, live, apart)
			KORW(apart, bad, bad)
		}
		p.advance()
		KANDW(w.mask, bad, bad)
		KORTESTW(bad, bad)
		JNZ(LabelRef("exactly"))
		w.store(total, exponent)
	})
	term := GP64()
	w.exactly(g, func(reg.Register) { MOVQ(kept, term) }, func() (x, y, exponent reg.VecVirtual) {
		ADDQ(U32(termBytes), term)
		return apply(VMOVUPD, at(term, -3*vectorBytes)), apply(VMOVUPD, at(term, -2*vectorBytes)), apply(VMOVUPD, at(term, -vectorBytes))
	})
}

// plainRatios emits kernel.PlainRatios.
func plainRatios() {
	const mostApart, mostBits = 930 << 52, (1023 + 990) << 52
	TEXT("plainRatiosAVX2", NOSPLIT, "func(job *byte, exponents *int64) (words, tables int)")
	job, exponents := Load(Param("job"), GP64()), Load(Param("exponents"), GP64())
	scratch, apart, largest := load64(at(job, jobScratch)), load64(I64(mostApart)), load64(I64(mostBits))
	table, tables := load64(at(job, jobRatios)), load64(I64(0))
	stream("ratio", job, jobRatios, func(pc, _ reg.GPVirtual) {
		left, slot := loadPair(at(pc, 0))
		first, least, most := load64(indexed(exponents, slot, 1)), load64(largest), load64(I64(0))
		ADDQ(Imm(4), pc)
		Label("cell")
		slot = load32(at(pc, 0))
		bits, exponent := load64(indexed(scratch, slot, 1)), load64(indexed(exponents, slot, 1))
		CMPQ(bits, most)
		CMOVQHI(bits, most)
		TESTQ(bits, bits)
		CMOVQEQ(first, exponent)
		CMOVQEQ(least, bits)
		CMPQ(bits, least)
		CMOVQCS(bits, least)
		CMPQ(exponent, first)
		JNE(LabelRef("ratio_done"))
		ADDQ(Imm(4), pc)
		DECQ(left)
		JNZ(LabelRef("cell"))
		CMPQ(most, largest)
		JA(LabelRef("ratio_done"))
		SUBQ(least, most)
		CMPQ(most, apart)
		JG(LabelRef("ratio_done"))
		MOVQ(pc, table)
		INCQ(tables)
	})
	SUBQ(at(job, jobRatios), table)
	SHRQ(Imm(2), table)
	Store(table, ReturnIndex(0))
	Store(tables, ReturnIndex(1))
	RET()
}

// survey emits the loop of kernel.Survey over whole lines, which leaves each lane's results.
func survey() {
	TEXT("surveyAVX512", NOSPLIT, "func(values *float64, exponents *int64, lines int, lanes *byte)")
	values, exponents, lines := Load(Param("values"), GP64()), Load(Param("exponents"), GP64()), Load(Param("lines"), GP64())
	least, most, low, high := constant(math.MaxInt64), constant(0), constant(math.MaxInt64), constant(math.MinInt64)
	Label("line")
	x, exponent, positive := apply(VMOVDQU64, at(values, 0)), apply(VMOVDQU64, at(exponents, 0)), K()
	VPTESTMQ(x, x, positive)
	VPMINSQ(x, least, positive, least)
	VPMAXSQ(x, most, most)
	VPMINSQ(exponent, low, positive, low)
	VPMAXSQ(exponent, high, positive, high)
	ADDQ(Imm(64), values)
	ADDQ(Imm(64), exponents)
	DECQ(lines)
	JG(LabelRef("line"))
	out := Load(Param("lanes"), GP64())
	for i, v := range []Op{least, most, low, high} {
		VMOVDQU64(v, at(out, 64*i))
	}
	VZEROUPPER()
	RET()
}
