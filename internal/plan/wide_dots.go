package plan

import (
	"math"

	"github.com/credence-go/credence/internal/kernel"
)

// In a wide run each slot has an exponent, but a number is brought back into range only
// when it nears the end of it. The terms of a sum then nearly always share an
// exponent, and are added as plain numbers. A term that underflows in such a sum is
// too far below the result to change a bit of it.

const (
	// leastPlain and mostPlain bound a sum that can be trusted as it is.
	leastPlain, mostPlain = 0x1p-500, 0x1p500
	// exponentStep divides the exponents of sums, so that numbers of a size have the same one.
	exponentStep = 512
)

func plain(sum float64) bool {
	least, most := math.Float64bits(leastPlain), math.Float64bits(mostPlain)
	return math.Float64bits(sum)-least <= most-least
}

// stripsWide runs a job's strips, and one at a time the dots of those that the kernel leaves.
func (x *executor) stripsWide(job *kernel.Job) {
	var dot [1 + 2*MaxTerms]uint32
	for at := new(kernel.Cursor); !kernel.RunWideStrips(job, x.exponents, at); at.Left-- {
		f, terms := at.Form()
		strip, slots := job.Strips[at.Word:], [2]int{f.Slots(0), f.Slots(1)}
		for lane := range uint32(f.Lanes) {
			operands := strip[1:]
			dot[0] = strip[0] + lane*slotBytes
			for i := range 2 * terms {
				switch dot[1+i] = operands[0]; f.Operands[i%2] {
				case kernel.Same:
				case kernel.Adjacent:
					dot[1+i] += lane * slotBytes
				case kernel.Apart:
					dot[1+i] = operands[lane]
				}
				operands = operands[slots[i%2]:]
			}
			x.dotExactly(dot[:1+2*terms], f.Largest)
		}
		at.Word += 1 + terms*(slots[0]+slots[1])
	}
}

// dotsWide runs a stream of dots.
func (x *executor) dotsWide(code []uint32) {
	for kind, group := range dotGroups(code) {
		switch size := dotSize(kind); {
		case kind >= MaxTerms:
			for ; len(group) > 0; group = group[size:] {
				x.dotExactly(group[:size], true)
			}
		case kind == 0:
			x.productsWide(group)
		case kind == 1:
			x.pairsWide(group)
		default:
			x.sumsWide(group, size)
		}
	}
}

// productsWide is sumsWide for dots of one term.
func (x *executor) productsWide(group []uint32) {
	values, exponents := x.scratch[:len(x.exponents)], x.exponents
	for ; len(group) >= 3; group = group[3:] {
		to, a, b := group[0]/slotBytes, group[1]/slotBytes, group[2]/slotBytes
		if product := values[a] * values[b]; plain(product) || values[a] == 0 || values[b] == 0 {
			values[to], exponents[to] = product, exponents[a]+exponents[b]
		} else {
			x.dotExactly(group[:3], false)
		}
	}
}

// pairsWide is sumsWide for dots of two terms.
func (x *executor) pairsWide(group []uint32) {
	values, exponents := x.scratch[:len(x.exponents)], x.exponents
	for ; len(group) >= 5; group = group[5:] {
		to, a, b, c, d := group[0]/slotBytes, group[1]/slotBytes, group[2]/slotBytes, group[3]/slotBytes, group[4]/slotBytes
		first := Mass{float64(values[a] * values[b]), exponents[a] + exponents[b]}
		second := Mass{float64(values[c] * values[d]), exponents[c] + exponents[d]}
		if sum := first.Frac + second.Frac; plain(sum) && first.Exp == second.Exp {
			values[to], exponents[to] = sum, first.Exp
			continue
		}
		noFirst, noSecond := values[a] == 0 || values[b] == 0, values[c] == 0 || values[d] == 0
		switch {
		case noSecond && (noFirst || plain(first.Frac)):
			values[to], exponents[to] = first.Frac, first.Exp
		case noFirst && plain(second.Frac):
			values[to], exponents[to] = second.Frac, second.Exp
		default:
			x.dotExactly(group[:5], false)
		}
	}
}

// sumsWide runs a group of dots, each of size words.
func (x *executor) sumsWide(group []uint32, size int) {
	values, exponents := x.scratch[:len(x.exponents)], x.exponents
	for ; len(group) > 0; group = group[size:] {
		exponent := exponents[group[1]/slotBytes] + exponents[group[2]/slotBytes]
		sum, differences := 0.0, int64(0)
		for terms := group[1:size]; len(terms) >= 2; terms = terms[2:] {
			a, b := terms[0]/slotBytes, terms[1]/slotBytes
			sum += float64(values[a] * values[b])
			differences |= exponent ^ (exponents[a] + exponents[b])
		}
		if to := group[0] / slotBytes; plain(sum) && differences == 0 {
			values[to], exponents[to] = sum, exponent
		} else {
			x.dotExactly(group[:size], false)
		}
	}
}

// dotExactly computes one dot whatever the size of its terms.
func (x *executor) dotExactly(dot []uint32, largest bool) {
	var sum Mass
	for terms := dot[1:]; len(terms) >= 2; terms = terms[2:] {
		if a, b := int(terms[0]/slotBytes), int(terms[1]/slotBytes); x.scratch[a] != 0 && x.scratch[b] != 0 {
			sum = sum.gather(largest, x.load(a).times(x.load(b)))
		}
	}
	if sum.Frac == 0 {
		sum.Exp = x.exponents[dot[1]/slotBytes] + x.exponents[dot[2]/slotBytes] // likely that of its neighbours
	} else {
		exponent := (sum.Exp + exponentStep/2) &^ (exponentStep - 1)
		sum = Mass{timesPower(sum.Frac, sum.Exp-exponent), exponent}
	}
	x.store(int(dot[0]/slotBytes), sum)
}

// ratiosWide writes the output tables, and returns the total of the last.
func (x *executor) ratiosWide(out []float64) Mass {
	for code := x.plan.Ratios; len(code) > 0; {
		job := kernel.Job{Ratios: code, Scratch: x.scratch}
		if words, tables := kernel.PlainRatios(&job, x.exponents); tables > 0 {
			job.Ratios = code[:words]
			kernel.Run(&job, nil, out)
			code, out = code[words:], out[words-tables:]
			continue
		}
		slots := code[1 : 1+code[0]]
		total := x.total(slots)
		for i, slot := range slots {
			out[i] = x.load(int(slot / slotBytes)).over(total).Float()
		}
		code, out = code[1+len(slots):], out[len(slots):]
	}
	p := x.plan
	return x.total(p.Ratios[len(p.Ratios)-int(p.Outputs[len(p.Outputs)-1]):])
}
