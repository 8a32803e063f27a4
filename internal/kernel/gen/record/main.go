// Command record writes the amd64 twins of package kernel's readRecordPortable.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// Offsets of the fields of package kernel's types, and their sizes.
const (
	rawTag, rawBits, rawText, rawLength, rawShift     = 0, 8, 16, 24, 5
	from, slot, fallback, tag, optional, aboveFour    = 0, 4, 8, 12, 13, 14
	sourceSize                                        = 16
	most, stateless, plainSize                        = 16, 24, 32
	flip, least, span, lasts, binnedSize              = 16, 24, 32, 40, 96
	binnedList, plainList, textList                   = 0, 24, 48
	marksAt, statesAt, numsAt, textsAt, wordsAt, left = 0, 8, 16, 24, 32, 40
)

// The constants of the same names in package kernel.
const tagText, tagCell, markAbsent = 8, 10, 1

// reader holds the registers that last through all sources.
type reader struct{ values, states, nums, count reg.Register }

// visit holds those of one source.
type visit struct {
	name        string
	source, raw Mem
	slot        reg.GPVirtual
}

func main() {
	ConstraintExpr("!purego")
	readRecord("readRecordAVX2", lowerAVX2)
	readRecord("readRecordAVX512", lowerAVX512)
	Generate()
}

func readRecord(name string, start func() lowerer) {
	TEXT(name, NOSPLIT, "func(sources, values, record *byte) int")
	r := reader{values: Load(Param("values"), GP64()), states: fieldOf("record", statesAt), nums: fieldOf("record", numsAt), count: GP64()}
	XORQ(r.count, r.count)
	r.each("binned", binnedList, binnedSize, r.binned)
	r.each("plain", plainList, plainSize, r.plain)
	r.each("text", textList, sourceSize, func() func(visit) { return r.text(start()) })
	Store(r.count, ReturnIndex(0))
	RET()
}

func fieldOf(param string, offset int) reg.Register {
	x := Load(Param(param), GP64())
	MOVQ(Mem{Base: x, Disp: offset}, x)
	return x
}

// each loops over a list of sources. start runs before the loop, and returns its body,
// which may jump to the labels "absent" and "left".
func (r reader) each(name string, list, size int, start func() func(visit)) {
	source, end := fieldOf("sources", list), fieldOf("sources", list+8)
	TESTQ(end, end)
	JZ(LabelRef(name + "_done"))
	IMUL3Q(U32(size), end, end)
	ADDQ(source, end)
	body := start()

	Label(name)
	offset := GP64()
	v := visit{name, Mem{Base: source}, Mem{Base: r.values, Index: offset, Scale: 1}, GP64()}
	MOVL(v.source.Offset(from), offset.As32())
	MOVL(v.source.Offset(slot), v.slot.As32())
	SHLQ(Imm(rawShift), offset)
	body(v)
	Label(name + "_next")
	ADDQ(U32(size), source)
	CMPQ(source, end)
	JB(LabelRef(name))
	JMP(v.label("done"))

	if Label(name + "_absent"); name != "text" {
		r.absent(v)
	}
	Label(name + "_left")
	MOVL(v.slot.As32(), Mem{Base: fieldOf("record", left), Index: r.count, Scale: 4})
	INCQ(r.count)
	JMP(v.label("next"))
	Label(name + "_done")
}

func (v visit) label(suffix string) LabelRef { return LabelRef(v.name + "_" + suffix) }

func (v visit) in(base reg.Register, scale uint8) Mem {
	return Mem{Base: base, Index: v.slot, Scale: scale}
}

func (r reader) absent(v visit) {
	state := GP32()
	CMPB(v.raw.Offset(rawTag), Imm(0))
	JNE(v.label("left"))
	CMPB(v.source.Offset(optional), Imm(0))
	JE(v.label("left"))
	MOVB(Imm(markAbsent), v.in(fieldOf("record", marksAt), 1))
	MOVQ(U32(0), v.in(r.nums, 8))
	MOVL(v.source.Offset(fallback), state)
	MOVL(state, v.in(r.states, 4))
	JMP(v.label("next"))
}

// number returns the bits of a value that has the source's tag.
func (v visit) number() reg.GPVirtual {
	its, num := GP32(), GP64()
	MOVBLZX(v.raw.Offset(rawTag), its)
	CMPB(its.As8(), v.source.Offset(tag))
	JNE(v.label("absent"))
	MOVQ(v.raw.Offset(rawBits), num)
	return num
}

func (r reader) binned() func(visit) {
	return func(v visit) {
		num, key, bin := v.number(), GP64(), GP32()
		MOVQ(num, key)
		SARQ(Imm(63), key)
		ANDQ(v.source.Offset(flip), key)
		XORQ(num, key)
		SUBQ(v.source.Offset(least), key)
		CMPQ(key, v.source.Offset(span))
		JA(v.label("left"))
		MOVQ(num, v.in(r.nums, 8))
		XORL(bin, bin)
		for edge := range 7 {
			if edge == 3 {
				CMPB(v.source.Offset(aboveFour), Imm(0))
				JE(v.label("counted"))
			}
			CMPQ(v.source.Offset(lasts+8*edge), key)
			ADCL(Imm(0), bin)
		}
		Label(v.name + "_counted")
		MOVL(bin, v.in(r.states, 4))
	}
}

func (r reader) plain() func(visit) {
	return func(v visit) {
		num, unsigned := v.number(), GP64()
		LEAQ(Mem{Base: num, Index: num, Scale: 1}, unsigned)
		CMPQ(unsigned, v.source.Offset(most))
		JA(v.label("left"))
		MOVQ(num, v.in(r.nums, 8))
		ORL(v.source.Offset(stateless), num.As32())
		MOVL(num.As32(), v.in(r.states, 4))
	}
}

func (r reader) text(lower lowerer) func(visit) {
	texts, words := fieldOf("record", textsAt), fieldOf("record", wordsAt)
	return func(v visit) {
		x, n := GP64(), GP64()
		MOVBLZX(v.raw.Offset(rawTag), x.As32())
		ORL(Imm(tagText^tagCell), x.As32())
		CMPL(x.As32(), Imm(tagText|tagCell))
		JNE(v.label("absent"))
		MOVQ(v.raw.Offset(rawLength), n)
		LEAQ(Mem{Base: n, Disp: -1}, x)
		CMPQ(x, Imm(16))
		JAE(v.label("left"))
		text := lower(v, n)

		Comment("Only Go may store a pointer, so the slot's text must point at its words already.")
		folded := GP64()
		LEAQ(Mem{Base: v.slot, Index: v.slot, Scale: 1}, x)
		LEAQ(Mem{Base: words, Index: x, Scale: 8}, folded)
		CMPQ(folded, Mem{Base: texts, Index: x, Scale: 8})
		JNE(v.label("left"))
		MOVQ(n, Mem{Base: texts, Index: x, Scale: 8, Disp: 8})
		VMOVDQU(text, Mem{Base: folded})
		MOVL(U32(0xffffffff), v.in(r.states, 4))
		MOVQ(keyOf(text, folded, n), v.in(r.nums, 8))
	}
}

// keyOf is package fold's Key. It works out both the short and the long one.
func keyOf(text, folded, n reg.Register) reg.Register {
	head, key := GP64(), reg.RDX
	mix := func() {
		MOVQ(U64(0x9e3779b97f4a7c15), reg.RAX)
		MULQ(key)
		XORQ(reg.RAX, key)
	}
	VMOVQ(text, head)
	MOVQ(n, key)
	XORQ(head, key)
	mix()
	LEAQ(Mem{Base: folded, Index: n, Scale: 1, Disp: -8}, reg.RAX)
	CMPQ(n, Imm(8))
	CMOVQLS(n, key)
	CMOVQHI(reg.RAX, folded)
	XORQ(Mem{Base: folded}, key)
	mix()
	BTSQ(Imm(63), key)
	RORXQ(Imm(8), n, reg.RAX)
	ORQ(reg.RAX, head)
	CMPQ(n, Imm(8))
	CMOVQCC(key, head)
	return head
}
