package plan

import "slices"

// Ranker finds the most probable states of the variables that a plan maximises
// over. It belongs to one goroutine, and does not allocate.
//
// The best answer takes the best option at each of the plan's choices. Any other
// follows a better answer up to some choice, takes the next best option there,
// and the best from then on. Equal options rank in the order of their states.
type Ranker struct {
	machine *Machine
	// candidates holds the best answers not yet given, the best last.
	candidates []candidate
	evidence   evidence
	total      [1]float64
}

type candidate struct {
	mass Mass
	// The candidate follows answer number parent until it takes option at choice.
	parent, choice, option int
}

// NewRanker returns a ranker that gives up to k answers at a time.
func NewRanker(p *Plan, k int) *Ranker {
	return &Ranker{machine: NewMachine(p), candidates: make([]candidate, 0, k)}
}

// Run takes a record as [Machine.Advance] does, and finds len(mass) answers, best
// first, or all that are possible if those are fewer. It returns how many. Each
// has [Plan.Chosen] states in best, and its joint probability with the evidence
// in mass. If there is none, mass[0] says why as it does for [Machine.Run].
func (r *Ranker) Run(states []int32, weights [][]float64, inputFactors [][]Mass, best []int32, mass []Mass) int {
	m, e := r.machine, &r.evidence
	_ = r.candidates[:len(mass)]
	best = best[:len(mass)*int(m.plan.Chosen)]
	row := -1
	if len(m.plan.BestMass) > 0 && len(mass) == 1 {
		row = rowOf(m.plan.Cards, states)
	}
	if row >= 0 {
		copy(best, m.plan.BestStates[row*len(best):])
		if mass[0] = m.plan.BestMass[row]; mass[0].Frac == 0 {
			return 0
		}
		return 1
	}
	*e = evidence{inputFactors: inputFactors}
	m.weigh(e, states, weights)
	found := r.rank(m.run(e, r.total[:]), best, mass)
	if found > 0 && (found < len(mass) || mass[found-1].Float() < m.plan.Floor) && !m.exact(e) {
		found = r.rank(m.single.runWide(e, r.total[:]), best, mass)
	}
	for i := range max(found, 1) {
		mass[i] = m.finish(e, mass[i], nil)
	}
	return found
}

func (r *Ranker) rank(total Mass, best []int32, mass []Mass) (found int) {
	clear(best)
	clear(mass)
	if mass[0] = total; !(total.Frac > 0) {
		return 0
	}
	choices, width := r.machine.plan.Choices, int(r.machine.plan.Chosen)
	r.complete(choices, best)
	r.candidates = r.candidates[:0]
	for from := 0; found+1 < len(mass); {
		for i := from; i < len(choices); i++ {
			if option, share := r.next(&choices[i], best[found*width:]); option >= 0 {
				r.offer(candidate{mass[found].Times(share), found, i, option}, len(mass)-found-1)
			}
		}
		last := len(r.candidates) - 1
		if last < 0 {
			break
		}
		c := r.candidates[last]
		found++
		r.candidates, mass[found], from = r.candidates[:last], c.mass, c.choice
		answer := best[found*width:][:width]
		copy(answer, best[c.parent*width:])
		choices[from].take(c.option, answer)
		r.complete(choices[from+1:], answer)
	}
	return found + 1
}

// offer keeps a candidate if it is among the best few. Of equals, the earlier wins.
func (r *Ranker) offer(c candidate, room int) {
	at, _ := slices.BinarySearchFunc(r.candidates, c.mass, func(c candidate, mass Mass) int { return c.mass.Compare(mass) })
	switch {
	case len(r.candidates) < room:
		r.candidates = slices.Insert(r.candidates, at, c)
	case at > 0:
		copy(r.candidates, r.candidates[1:at])
		r.candidates[at-1] = c
	}
}

// complete takes the best option at each choice.
func (r *Ranker) complete(choices []Choice, answer []int32) {
	x := r.machine.single
	for i := range choices {
		c := &choices[i]
		if len(c.Free) != 1 || r.evidence.wide {
			option, _ := r.bestAfter(c, answer, -1, Mass{})
			c.take(max(option, 0), answer)
			continue
		}
		axis := &c.Free[0]
		span := axis.span(r.evidence.spans)
		chosen := span.First
		if span.Count > 1 {
			inA, inB := c.start(answer)
			a, b, most := x.memory(c.A.Operand), x.memory(c.B.Operand), -1.0
			for state := span.First; state < span.First+span.Count; state++ {
				if p := a[c.A.cell(inA+state*axis.A)] * b[c.B.cell(inB+state*axis.B)]; p > most {
					chosen, most = state, p
				}
			}
		}
		answer[axis.Out] = chosen
	}
}

// next returns the option that ranks after the answer's own, or -1, and the
// ratio of their products.
func (r *Ranker) next(c *Choice, answer []int32) (option int, share Mass) {
	for _, axis := range c.Free {
		option = option*int(axis.Size) + int(answer[axis.Out])
	}
	inA, inB := c.start(answer)
	own := r.product(c, inA, inB, option)
	option, share = r.bestAfter(c, answer, option, own)
	return option, share.over(own)
}

// bestAfter returns the best possible option that ranks after the given one,
// which is -1 to exclude none. It returns -1 if there is no such option.
func (r *Ranker) bestAfter(c *Choice, answer []int32, after int, limit Mass) (best int, most Mass) {
	inA, inB := c.start(answer)
	best = -1
	for option := range int(volume(c.Free)) {
		p := r.product(c, inA, inB, option)
		if order := p.Compare(limit); (after < 0 || order < 0 || order == 0 && option > after) && p.Compare(most) > 0 {
			best, most = option, p
		}
	}
	return best, most
}

// product returns an option's weight, which is 0 if it contradicts the evidence.
func (r *Ranker) product(c *Choice, inA, inB int32, option int) Mass {
	for i := len(c.Free) - 1; i >= 0; i-- {
		axis := &c.Free[i]
		state := int32(option % int(axis.Size))
		if span := axis.span(r.evidence.spans); uint32(state-span.First) >= uint32(span.Count) {
			return Mass{}
		}
		inA, inB, option = inA+state*axis.A, inB+state*axis.B, option/int(axis.Size)
	}
	return r.read(&c.A, inA).times(r.read(&c.B, inB))
}

func (r *Ranker) read(v *View, offset int32) Mass {
	if x := r.machine.single; v.Table || !r.evidence.wide {
		return Mass{Frac: x.memory(v.Operand)[v.cell(offset)]}.tidy()
	}
	return r.machine.single.load(int(v.cell(offset)))
}

func (v *View) cell(offset int32) int32 {
	if len(v.Slots) > 0 {
		return v.Slots[offset]
	}
	return v.Offset + offset
}

// start returns where the choice's first option lies in each of its tables.
func (c *Choice) start(answer []int32) (inA, inB int32) {
	for i := range c.Known {
		axis := &c.Known[i]
		inA, inB = inA+answer[axis.Out]*axis.A, inB+answer[axis.Out]*axis.B
	}
	return inA, inB
}

func (c *Choice) take(option int, answer []int32) {
	for _, axis := range slices.Backward(c.Free) {
		answer[axis.Out], option = int32(option%int(axis.Size)), option/int(axis.Size)
	}
}
