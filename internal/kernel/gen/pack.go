package main

import (
	"math/bits"
	"sync"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// The values of kernel.Reading.
const shared, oneLine, twoLines = 0, 1, 2

// packForms lists the readings of each form of pack. The last keeps the largest term.
var packForms = [][2]int{
	{shared, shared}, {shared, oneLine}, {oneLine, oneLine}, {shared, twoLines}, {oneLine, twoLines}, {twoLines, twoLines},
	{twoLines, twoLines},
}

// packs runs the job's stream of packs.
func packs(job, scratch reg.Register) {
	eachPack(job, []reg.Register{scratch}, (*pack).sum)
}

// packShifts holds, for each n, what brings each lane's own bits of a permutation of 2^n words to the bottom.
var packShifts = sync.OnceValue(func() Mem {
	table := GLOBL("packShifts", RODATA|NOPTR)
	for n := range 3 {
		for lane := range lanes {
			DATA(64*n+8*lane, U64(8*(lane>>n<<n)))
		}
	}
	return table
})

// eachPack emits a loop over the job's packs, which read the same slots of each of some memories.
func eachPack(job reg.Register, memories []reg.Register, body func(p *pack, terms int, largest bool)) group {
	var shifts [3]reg.VecVirtual
	for n := range shifts {
		shifts[n] = apply(VMOVDQU64, packShifts().Offset(64*n))
	}
	return groups("pack", job, jobPacks, len(packForms), nil, func(pc reg.GPVirtual, form, terms int) {
		n, from := bits.Len(uint(terms-1)), ZMM()
		[]func(...Op){VPBROADCASTQ, VBROADCASTI32X4, VBROADCASTI64X4, VMOVDQU64}[n](at(pc, 8), from)
		if n < len(shifts) {
			VPSRLVQ(shifts[n], from, from)
		}
		p := pack{words: words{pc: pc, size: 8 + 8<<n}, memories: memories, from: from, readings: packForms[form]}
		body(&p, terms, form == len(packForms)-1)
	})
}

// pack emits the body of one kind of pack.
type pack struct {
	words
	memories []reg.Register
	// from holds the permutations.
	from     reg.VecVirtual
	readings [2]int
	shared   [2][2][]reg.VecVirtual
}

// load returns the next line of each memory.
func (p *pack) load() (lines []reg.VecVirtual) {
	offset := p.next()
	for _, memory := range p.memories {
		lines = append(lines, apply(VMOVUPD, indexed(memory, offset, 1)))
	}
	return lines
}

// operand returns operand i from each memory.
func (p *pack) operand(i int) (operands []reg.VecVirtual) {
	var low []reg.VecVirtual
	var offset reg.Register
	switch reading := p.readings[i%2]; {
	case reading == oneLine:
		offset = p.next()
	case reading == twoLines:
		low, offset = p.load(), p.next()
	case i < 2:
		p.shared[i] = [2][]reg.VecVirtual{p.load(), p.load()}
	}
	for m, memory := range p.memories {
		x := ZMM()
		if i == 0 {
			VMOVDQA64(p.from, x)
		} else {
			VPSRLQ(Imm(uint64(4*i)), p.from, x)
		}
		switch p.readings[i%2] {
		case oneLine:
			VPERMPD(indexed(memory, offset, 1), x, x)
		case twoLines:
			VPERMI2PD(indexed(memory, offset, 1), low[m], x)
		case shared:
			VPERMI2PD(p.shared[i%2][1][m], p.shared[i%2][0][m], x)
		}
		operands = append(operands, x)
	}
	return operands
}

func (p *pack) sum(terms int, largest bool) {
	// A masked store would hold up the loads that follow it, so the last
	// operation merges its lanes into the line, which is stored whole.
	to, written := loadPair(at(p.pc, 0))
	mask, line := K(), ZMM()
	KMOVW(written.As32(), mask)
	VMOVUPD(indexed(p.memories[0], to, 1), line)
	total := p.operand(0)[0]
	if terms == 1 {
		VMULPD(p.operand(1)[0], total, mask, line)
	} else {
		VMULPD(p.operand(1)[0], total, total)
	}
	for t := 1; t < terms; t++ {
		x := p.operand(2 * t)[0]
		VMULPD(p.operand(2*t + 1)[0], x, x)
		switch {
		case t < terms-1:
			vector(8).gather(largest, x, total)
		case largest:
			VMAXPD(x, total, mask, line)
		default:
			VADDPD(x, total, mask, line)
		}
	}
	VMOVUPD(line, indexed(p.memories[0], to, 1))
	p.advance()
}
