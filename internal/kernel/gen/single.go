package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

func runSingle(name string, sums func(job, scratch reg.Register)) {
	TEXT(name, NOSPLIT, "func(job *byte, states *int32, out *float64) (total float64)")
	job := Load(Param("job"), GP64())
	scratch := load64(at(job, jobScratch))
	total := XMM()
	VXORPD(total, total, total)
	pickSingle(job, scratch)
	sums(job, scratch)
	ratioSingle(job, scratch, total)
	Label("return")
	VZEROUPPER()
	Store(total, ReturnIndex(0))
	RET()

	Label("bad_state")
	minusOne := GP64()
	MOVQ(U64(0xbff0000000000000), minusOne)
	VMOVQ(minusOne, total)
	JMP(LabelRef("return"))
}

func pickSingle(job, scratch reg.Register) {
	states, tables := Load(Param("states"), GP64()), load64(at(job, jobTables))
	stream("pick", job, jobPicks, func(pc, _ reg.GPVirtual) {
		inputs, cells := loadPair(at(pc, 0))
		to, from := loadPair(at(pc, 8))
		ADDQ(Imm(16), pc)
		Label("pick_input")
		row := load32(indexed(states, load32(at(pc, 0)), 4))
		INCL(row.As32())
		CMPL(row.As32(), at(pc, 8))
		JA(LabelRef("bad_state"))
		IMULL(at(pc, 4), row.As32())
		ADDQ(row, from)
		ADDQ(Imm(12), pc)
		DECQ(inputs)
		JNZ(LabelRef("pick_input"))

		Label("pick_copy")
		x := YMM()
		VMOVUPD(indexed(tables, from, 8), x)
		VMOVUPD(x, indexed(scratch, to, 1))
		ADDQ(Imm(4), from)
		ADDQ(Imm(32), to)
		SUBQ(Imm(4), cells)
		JG(LabelRef("pick_copy"))
	})
}

func ratioSingle(job, scratch reg.Register, total reg.VecVirtual) {
	out := Load(Param("out"), GP64())
	stream("ratio", job, jobRatios, func(pc, last reg.GPVirtual) {
		cell := func(entry Mem) Mem { return indexed(scratch, load32(entry), 1) }
		n := load32(at(pc, 0))
		ratioPair(pc, last, scratch, n, total, out)
		for size := 2; size <= 4; size++ {
			larger := fmt.Sprintf("ratio_not_%d", size)
			CMPQ(n, Imm(uint64(size)))
			JNE(LabelRef(larger))
			x := make([]reg.VecVirtual, size)
			for i := range x {
				x[i] = XMM()
				VMOVSD(cell(at(pc, 4+4*i)), x[i])
			}
			ratioSmall(x, total, out)
			ADDQ(Imm(uint64(4+4*size)), pc)
			ADDQ(Imm(uint64(8*size)), out)
			JMP(LabelRef("ratio_next"))
			Label(larger)
		}

		ADDQ(Imm(4), pc)
		end, next := GP64(), load64(pc)
		LEAQ(indexed(pc, n, 4), end)
		VXORPD(total, total, total)
		Label("ratio_sum")
		VADDSD(cell(at(next, 0)), total, total)
		ADDQ(Imm(4), next)
		CMPQ(next, end)
		JB(LabelRef("ratio_sum"))

		divisor, x, high := YMM(), YMM(), XMM()
		VBROADCASTSD(total, divisor)
		SUBQ(Imm(4), n)
		JB(LabelRef("ratio_one"))
		Label("ratio_four")
		VMOVSD(cell(at(pc, 0)), x.AsX())
		VMOVHPD(cell(at(pc, 4)), x.AsX(), x.AsX())
		VMOVSD(cell(at(pc, 8)), high)
		VMOVHPD(cell(at(pc, 12)), high, high)
		VINSERTF128(Imm(1), high, x, x)
		VDIVPD(divisor, x, x)
		VMOVUPD(x, at(out, 0))
		ADDQ(Imm(16), pc)
		ADDQ(Imm(32), out)
		SUBQ(Imm(4), n)
		JAE(LabelRef("ratio_four"))

		Label("ratio_one")
		CMPQ(pc, end)
		JAE(LabelRef("ratio_next"))
		VMOVSD(cell(at(pc, 0)), high)
		VDIVSD(total, high, high)
		VMOVSD(high, at(out, 0))
		ADDQ(Imm(4), pc)
		ADDQ(Imm(8), out)
		JMP(LabelRef("ratio_one"))
	})
}

// ratioPair normalises two tables of two cells with one division, if those are next.
func ratioPair(pc, end, scratch, n reg.Register, total reg.VecVirtual, out reg.Register) {
	CMPQ(n, Imm(2))
	JNE(LabelRef("ratio_not_2"))
	second := GP64()
	LEAQ(at(pc, 12), second)
	CMPQ(second, end)
	JAE(LabelRef("ratio_alone"))
	CMPL(at(second, 0), Imm(2))
	JNE(LabelRef("ratio_alone"))
	x, totals := [2]reg.VecVirtual{YMM(), YMM()}, YMM()
	for i, table := range x {
		low, high := loadPair(at(pc, 4+12*i))
		VMOVSD(indexed(scratch, low, 1), table.AsX())
		VMOVHPD(indexed(scratch, high, 1), table.AsX(), table.AsX())
	}
	VINSERTF128(Imm(1), x[1].AsX(), x[0], x[0])
	VPERMILPD(Imm(0b0101), x[0], totals)
	VADDPD(x[0], totals, totals)
	VEXTRACTF128(Imm(1), totals, total)
	VDIVPD(totals, x[0], x[0])
	VMOVUPD(x[0], at(out, 0))
	ADDQ(Imm(24), pc)
	ADDQ(Imm(32), out)
	JMP(LabelRef("ratio_next"))
	Label("ratio_alone")
}

// ratioSmall normalises two to four values with one division.
func ratioSmall(x []reg.VecVirtual, total reg.VecVirtual, out reg.Register) {
	VADDSD(x[1], x[0], total)
	for _, more := range x[2:] {
		VADDSD(more, total, total)
	}
	all, divisor := YMM(), YMM()
	VUNPCKLPD(x[1], x[0], all.AsX())
	VBROADCASTSD(total, divisor)
	if len(x) == 2 {
		VDIVPD(divisor.AsX(), all.AsX(), all.AsX())
		VMOVUPD(all.AsX(), at(out, 0))
		return
	}
	VUNPCKLPD(x[len(x)-1], x[2], x[2])
	VINSERTF128(Imm(1), x[2], all, all)
	VDIVPD(divisor, all, all)
	if len(x) == 4 {
		VMOVUPD(all, at(out, 0))
		return
	}
	VMOVUPD(all.AsX(), at(out, 0))
	VEXTRACTF128(Imm(1), all, x[2])
	VMOVSD(x[2], at(out, 16))
}
