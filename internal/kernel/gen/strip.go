package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// The values of kernel.Pattern.
const same, adjacent, apart = 0, 1, 2

// stripForm is a kernel.StripForm.
type stripForm struct {
	vector
	operands [2]int
	largest  bool
}

// stripForms is kernel.StripForms. The first two are those of dots.
var stripForms = []stripForm{
	{1, [2]int{same, same}, false}, {1, [2]int{same, same}, true},
	{2, [2]int{same, adjacent}, false}, {2, [2]int{adjacent, adjacent}, false},
	{2, [2]int{same, apart}, false}, {2, [2]int{apart, adjacent}, false},
	{4, [2]int{same, adjacent}, false}, {4, [2]int{adjacent, adjacent}, false},
}

// strips runs the job's stream of strips.
func strips(job, scratch reg.Register) {
	eachStrip(job, nil, func(s *strip, terms int) {
		to := indexed(scratch, s.next(), 1)
		var total reg.VecVirtual
		for range terms {
			x := s.load(s.operand(0, scratch)[0])
			if s.multiply(s.operand(1, scratch)[0], x, x); total == nil {
				total = x
			} else {
				s.gather(s.largest, x, total)
			}
		}
		s.move(total, to)
		s.advance()
	})
}

// strip emits the body of one kind of strip.
type strip struct {
	stripForm
	words
}

// eachStrip emits a loop over the job's strips.
func eachStrip(job reg.Register, enter func(group), body func(s *strip, terms int)) group {
	return groups("strip", job, jobStrips, len(stripForms), enter, func(pc reg.GPVirtual, form, terms int) {
		s := strip{stripForms[form], words{pc: pc, end: 4}}
		for _, pattern := range s.operands {
			s.end += 4 * terms * (1 + pattern/apart)
		}
		body(&s, terms)
	})
}

// operand returns the next one, which is on the given side of its term, from each of some memories.
// It leaves it there if an instruction can read it as it lies.
func (s *strip) operand(side int, memories ...reg.Register) (operands []Op) {
	pattern, slots := s.operands[side], []reg.Register{s.next()}
	if pattern == apart {
		slots = append(slots, s.next())
	}
	for _, memory := range memories {
		first, x := indexed(memory, slots[0], 1), s.register()
		switch {
		case s.vector == 1, pattern == adjacent:
			operands = append(operands, first)
			continue
		case pattern == same:
			s.broadcast(first, x)
		default:
			VMOVSD(first, x)
			VMOVHPD(indexed(memory, slots[1], 1), x, x)
		}
		operands = append(operands, x)
	}
	return operands
}

// load returns a register that holds an operand.
func (v vector) load(operand Op) reg.VecVirtual {
	x, loaded := operand.(reg.VecVirtual)
	if !loaded {
		x = v.register()
		v.move(operand, x)
	}
	return x
}
