package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/credence-go/credence/internal/cost"
	"github.com/credence-go/credence/internal/kernel"
)

// This file turns dots into the strips that kernel.StripForms describes. Like packing,
// that changes no bit, and is done as a plan is bound to a machine.

// formSet has a bit for each of [kernel.StripForms].
type formSet uint8

const touchedSlots = 1 << 14

type stripper struct {
	*packing
	plan *Plan
	// loopCycles is the cost of one more group of strips.
	loopCycles float64
	// touched holds the last wave that read each slot, or 1 more if it wrote it. Slots that are
	// far apart share an entry, which can only end a wave early.
	touched [touchedSlots]uint32
	waves   uint32
	// pooled finds constants that lie side by side in the pool, by their slots plus 1.
	pooled map[[kernel.MostStripLanes]uint32]uint32
	// wave holds the dots in hand, by their results, and one that stands for their end.
	wave []stripDot
	// code is the stream so far, and header where its last group starts.
	code   []uint32
	header int
}

// stripDot is a dot of a wave.
type stripDot struct {
	words []uint32
	// These have a bit for each operand: if it is a constant, and if the next dot's is the same or the next slot.
	constant, same, adjacent uint16
	// fits holds the forms of the strips that could start here. With the best, form, the rest of the wave takes so many cycles.
	fits   formSet
	form   int
	cycles float64
}

func newStripper(p *Plan) *stripper {
	groups := 0
	for _, step := range p.Steps {
		for range dotGroups(step.Dots) {
			groups++
		}
	}
	return &stripper{
		plan: p, packing: &packing{strips: map[int][]uint32{}}, loopCycles: cost.StripLoop(groups),
		pooled: map[[kernel.MostStripLanes]uint32]uint32{},
	}
}

func (k *stripper) encodeSteps() *packing {
	for i, step := range k.plan.Steps {
		k.strips[i] = k.encode(step.Dots)
	}
	return k.packing
}

// encode returns a stream of dots as strips.
func (k *stripper) encode(code []uint32) []uint32 {
	k.code = k.code[:0]
	for kind, group := range dotGroups(code) {
		if kind >= MaxTerms {
			k.addGroup(kind, len(group)/dotSize(kind))
			k.code = append(k.code, group...)
			continue
		}
		for size := dotSize(kind); len(group) > 0; group = group[size*(len(k.wave)-1):] {
			k.takeWave(group, size)
			k.compare()
			for forms := k.choose(size / 2); forms != 0; forms &= forms - 1 {
				k.writeAll(bits.TrailingZeros8(uint8(forms)))
			}
		}
	}
	return slices.Clone(k.code)
}

// takeWave takes the dots at the start of a group that may run in any order. Each has size words.
func (k *stripper) takeWave(group []uint32, size int) {
	k.wave, k.waves = k.wave[:0], k.waves+2
	read, written := k.waves, k.waves+1
	for words := range slices.Chunk(group, size) {
		d, independent := stripDot{words: words}, *k.lastTouch(words[0]) < read
		for i, slot := range words[1:] {
			independent = independent && *k.lastTouch(slot) != written
			if *k.lastTouch(slot) = read; int(slot/slotBytes) < len(k.plan.Constants) {
				d.constant |= 1 << i
			}
		}
		if !independent {
			break
		}
		k.wave, *k.lastTouch(words[0]) = append(k.wave, d), written
	}
	slices.SortFunc(k.wave, func(d, e stripDot) int { return cmp.Compare(d.words[0], e.words[0]) })
	k.wave = append(k.wave, stripDot{})
}

func (k *stripper) lastTouch(slot uint32) *uint32 { return &k.touched[slot/slotBytes%touchedSlots] }

// compare finds the strips that the wave's dots could make.
func (k *stripper) compare() {
	// run counts the dots from this one on whose results are adjacent.
	for i, run := len(k.wave)-2, 0; i >= 0; i-- {
		d, next := &k.wave[i], k.wave[i+1].words
		if d.fits, run = 1, run+1; next == nil || next[0] != d.words[0]+slotBytes {
			run = 1
			continue
		}
		for j, slot := range d.words[1:] {
			switch next[1+j] - slot {
			case 0:
				d.same |= 1 << j
			case slotBytes:
				d.adjacent |= 1 << j
			}
		}
		for n := range kernel.StripForms {
			if f := &kernel.StripForms[n]; f.Lanes > 1 && f.Lanes <= run {
				if first := firstOperands(k.wave[i:], f); bits.OnesCount16((first|first>>1)&evenBits) == len(next)/2 {
					d.fits |= 1 << n
				}
			}
		}
	}
}

const evenBits = 0x5555

// firstOperands has a bit for each operand that could come first in its term, in a strip that starts with some dots.
func firstOperands(dots []stripDot, f *kernel.StripForm) uint16 {
	all := uint16(1<<(len(dots[0].words)-1) - 1)
	same, adjacent, constant := all, all, dots[0].constant
	for i := 1; i < f.Lanes; i++ {
		same, adjacent, constant = same&dots[i-1].same, adjacent&dots[i-1].adjacent, constant&dots[i].constant
	}
	following := [...]uint16{kernel.Same: same, kernel.Adjacent: adjacent | constant, kernel.Apart: all}
	second := following[f.Operands[1]]
	return following[f.Operands[0]] & (second&evenBits<<1 | second>>1&evenBits)
}

// choose divides the wave into strips, and returns their forms. It leaves out each form that saves less than its loop costs.
func (k *stripper) choose(terms int) formSet {
	var costs [len(kernel.StripForms)]float64
	for n := range costs {
		f := &kernel.StripForms[n]
		costs[n] = cost.Strip(terms, f.Slots(0)+f.Slots(1), f.Lanes)
	}
	least, forms := k.divide(math.MaxUint8, &costs)
	for dropped := true; dropped && forms&(forms-1) != 0; {
		dropped = false
		for left := forms; left != 0; left &= left - 1 {
			if cycles, fewer := k.divide(forms&^(left&-left), &costs); cycles < least {
				least, forms, dropped = cycles, fewer, true
			}
		}
	}
	k.divide(forms, &costs)
	return forms
}

// divide finds the cheapest strips of some forms, and returns their cost and the forms in use.
func (k *stripper) divide(allowed formSet, costs *[len(kernel.StripForms)]float64) (cycles float64, used formSet) {
	for i := len(k.wave) - 2; i >= 0; i-- {
		d := &k.wave[i]
		d.form, d.cycles = 0, math.Inf(1)
		for left := d.fits & allowed; left != 0; left &= left - 1 {
			n := bits.TrailingZeros8(uint8(left))
			if cycles := costs[n] + k.wave[i+kernel.StripForms[n].Lanes].cycles; cycles < d.cycles {
				d.form, d.cycles = n, cycles
			}
		}
	}
	for rest := k.wave; len(rest) > 1; rest = rest[kernel.StripForms[rest[0].form].Lanes:] {
		used |= 1 << rest[0].form
	}
	return k.wave[0].cycles + float64(k.loopCycles*float64(bits.OnesCount8(uint8(used)))), used
}

func (k *stripper) addGroup(kind uint32, count int) {
	if len(k.code) == 0 || k.code[k.header] != kind {
		k.header, k.code = len(k.code), append(k.code, kind, 0)
	}
	k.code[k.header+1] += uint32(count)
}

// writeAll writes the wave's strips of one form.
func (k *stripper) writeAll(form int) {
	f, terms := &kernel.StripForms[form], len(k.wave[0].words)/2
	for rest := k.wave; len(rest) > 1; rest = rest[kernel.StripForms[rest[0].form].Lanes:] {
		if rest[0].form != form {
			continue
		}
		k.addGroup(uint32(form*MaxTerms+terms-1), 1)
		k.code = append(k.code, rest[0].words[0])
		first := firstOperands(rest, f)
		for i := range 2 * terms {
			swap := int(^first >> (i &^ 1) & 1)
			k.writeOperand(rest[:f.Lanes], 1+(i^swap), f.Operands[i%2])
		}
	}
}

// writeOperand writes one word of a strip's dots. Constants that must be adjacent are copied to the pool.
func (k *stripper) writeOperand(dots []stripDot, word int, pattern kernel.Pattern) {
	slot := dots[0].words[word]
	switch {
	case pattern == kernel.Apart:
		for _, d := range dots {
			k.code = append(k.code, d.words[word])
		}
		return
	case pattern == kernel.Adjacent && slices.ContainsFunc(dots[:len(dots)-1], func(d stripDot) bool { return d.adjacent>>(word-1)&1 == 0 }):
		var slots [kernel.MostStripLanes]uint32
		for i, d := range dots {
			slots[i] = d.words[word] + 1
		}
		if slot = k.pooled[slots]; slot == 0 {
			slot = uint32(wholeLines(int(k.plan.Slots))+len(k.pool)) * slotBytes
			for _, d := range dots {
				k.pool = append(k.pool, k.plan.Constants[d.words[word]/slotBytes])
			}
			k.pooled[slots] = slot
		}
	}
	k.code = append(k.code, slot)
}
