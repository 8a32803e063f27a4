package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// dots runs the job's dot stream on slots of the given number of lanes.
func dots(job, scratch reg.Register, v vector, lanes int) {
	groups("dot", job, jobDots, 2, nil, func(pc reg.GPVirtual, form, terms int) {
		dot(pc, scratch, v, lanes, terms, form == 1)
	})
}

// group holds the registers of a loop over groups, and how many kinds there are.
type group struct {
	pc, kind, count reg.GPVirtual
	kinds           int
}

// words reads an instruction, two words at a time.
type words struct {
	pc reg.Register
	// size counts the bytes read so far, of which spare holds the last unused.
	size  int
	spare reg.GPVirtual
	// end is the size of an instruction that has an odd number of words.
	end int
}

func (w *words) next() (word reg.GPVirtual) {
	switch {
	case w.spare != nil:
		word, w.spare = w.spare, nil
	case w.size+4 == w.end:
		word, w.size = load32(at(w.pc, w.size)), w.end
	default:
		word, w.spare = loadPair(at(w.pc, w.size))
		w.size += 8
	}
	return word
}

// advance moves on to the next instruction, once all of this one is read.
func (w *words) advance() { ADDQ(U32(uint64(w.size)), w.pc) }

// groups emits a loop over a stream of groups, with a body for each form and
// number of terms. The body runs one instruction and advances pc. Unless it is nil,
// enter runs first, and may jump into a group.
func groups(name string, job reg.Register, field, forms int, enter func(group), body func(pc reg.GPVirtual, form, terms int)) (g group) {
	kind, count := GP64(), GP64()
	streamFrom(name, job, field, func(pc reg.GPVirtual) {
		if g = (group{pc, kind, count, forms * maxTerms}); enter != nil {
			enter(g)
		}
	}, func(pc, end reg.GPVirtual) {
		MOVQ(at(pc, 0), count)
		MOVL(count.As32(), kind.As32())
		SHRQ(Imm(32), count)
		ADDQ(Imm(8), pc)
		Label(name + "_dispatch")
		var dispatch func(lo, hi int)
		dispatch = func(lo, hi int) {
			if hi-lo == 1 {
				loop := fmt.Sprintf("%s_%d", name, lo)
				Label(loop)
				body(pc, lo/maxTerms, lo%maxTerms+1)
				DECQ(count)
				JNZ(LabelRef(loop))
				// Each loop has its own test for the end, which saves a jump.
				CMPQ(pc, end)
				JB(LabelRef(name))
				JMP(LabelRef(name + "_done"))
				return
			}
			mid := (lo + hi) / 2
			upper := fmt.Sprintf("%s_from_%d", name, mid)
			CMPQ(kind, Imm(uint64(mid)))
			JAE(LabelRef(upper))
			dispatch(lo, mid)
			Label(upper)
			dispatch(mid, hi)
		}
		dispatch(0, g.kinds)
	})
	return g
}

func dot(pc reg.GPVirtual, scratch reg.Register, v vector, lanes, terms int, largest bool) {
	slot := func(r reg.Register, part int) Mem {
		return indexed(scratch, r, uint8(lanes)).Offset(part * 8 * int(v))
	}
	totals := make([]reg.VecVirtual, lanes/int(v))
	for t := range terms {
		a, b := loadPair(at(pc, 4+8*t))
		for part := range totals {
			x := v.register()
			v.move(slot(a, part), x)
			v.multiply(slot(b, part), x, x)
			if t == 0 {
				totals[part] = x
			} else {
				v.gather(largest, x, totals[part])
			}
		}
	}
	to := load32(at(pc, 0))
	for part, total := range totals {
		v.move(total, slot(to, part))
	}
	ADDQ(Imm(uint64(4+8*terms)), pc)
}
