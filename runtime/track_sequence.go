package runtime

import (
	"errors"
	"math"
	"slices"

	"github.com/credence-go/credence/internal/ir"
	"github.com/credence-go/credence/internal/plan"
)

// ErrNoPath reports that the plans for [Sequence.BestPath] were left out.
var ErrNoPath = errors.New("finding the best path through this model needs more memory than it was built with")

// Sequence keeps the records of one stream, to look back over them. It takes
// four bytes for each input at each step, and the rows of any distribution that
// reads the record. It belongs to one goroutine.
type Sequence struct {
	tracking *Tracking
	tracker  *Tracker
	state    TrackState
	// states holds the inputs of each step in turn.
	states []int32
	// tables holds, for each step, those of the distributions that read the record.
	// It is empty if there are none.
	tables [][][]plan.Mass
}

// NewSequence returns a sequence of no steps.
func (t *Tracking) NewSequence() *Sequence { return t.NewTracker().NewSequence() }

// NewSequence returns a sequence of no steps that works in the tracker's memory, so
// that one goroutine can keep many.
func (k *Tracker) NewSequence() *Sequence { return &Sequence{tracking: k.tracking, tracker: k} }

// Add is [Tracker.Step] for the sequence's own stream. A bad or impossible
// record adds no step.
func (s *Sequence) Add(r *Record, dst []float64) ([]float64, error) {
	if s.idle() {
		return dst[:0], ErrForeignHandle
	}
	marginals, err := s.tracker.Step(&s.state, r, dst)
	if err == nil {
		states := s.tracker.inputs.statesOf(&r.rec.Inputs)
		s.states = append(s.states[:(s.Len()-1)*len(states)], states...)
		s.keepTables()
	}
	return marginals, err
}

// keepTables copies the tables that the latest step worked out.
func (s *Sequence) keepTables() {
	filters := &s.tracker.filters
	if filters[0].formulas == nil && filters[1].formulas == nil {
		return
	}
	var tables [][]plan.Mass
	for _, table := range filters[min(s.Len()-1, 1)].formulas.tables() {
		tables = append(tables, slices.Clone(table))
	}
	s.tables = append(s.tables[:s.Len()-1], tables)
}

// factorsAt returns the input factors of a query at one step: as many of its own as
// it takes, and then its formulas' tables.
func (s *Sequence) factorsAt(step, query int, before, now []plan.Mass) [][]plan.Mass {
	later, q := min(step, 1), s.tracking.queries[query]
	factors := [][]plan.Mass{before, now}[1-later:][:len(q.inputFactors)]
	for _, table := range s.tracking.formulaPlaces[query] {
		factors = append(factors, s.tables[step][table])
	}
	return factors
}

// Len returns the number of steps.
func (s *Sequence) Len() int { return int(s.state.steps) }

// Evidence returns the probability of all the records.
func (s *Sequence) Evidence() Mass { return s.state.Evidence() }

// Reset removes every step.
func (s *Sequence) Reset() {
	s.state.Reset()
	s.states = s.states[:0]
}

// idle reports whether the sequence comes from no program.
func (s *Sequence) idle() bool { return s.tracker == nil || s.tracker.tracking == nil }

func (s *Sequence) inputsAt(step int) []int32 {
	n := s.tracker.inputs.inputs
	return s.states[step*n:][:n]
}

// Smooth returns the marginals at each step given all the records, later ones
// too: [Tracking.Cells] numbers for each step in turn.
func (s *Sequence) Smooth() ([]float64, error) {
	if s.idle() {
		return nil, ErrForeignHandle
	}
	cells := s.tracking.Cells()
	out := make([]float64, s.Len()*cells)
	smooth, back := s.newPass(ir.SmoothFirst), plan.NewMachine(s.tracking.queries[ir.SendBack].plan)
	// future holds the likelihood of the later records, for each cell of a belief.
	future := slices.Repeat([]plan.Mass{{Frac: 1}}, s.tracking.beliefCells)
	unused, backOut := make([]plan.Mass, cells), make([]float64, s.tracking.beliefCells)
	s.walkBack(s.newPass(ir.FilterFirst), func(step int, before []plan.Mass) {
		smooth.advance(step, before, future, unused)
		copy(out[step*cells:], smooth.out)
		if step > 0 {
			back.Advance(s.inputsAt(step), nil, s.factorsAt(step, ir.SendBack, nil, future), backOut, future)
		}
	})
	if !probabilities(out) {
		return nil, errNotProbability
	}
	return out, nil
}

// BestPath returns the most probable sequence of states, by Viterbi's algorithm:
// one for each of [Tracking.Vars], for each step in turn. The path is the best
// for those variables and the ones that the next step depends on, together; any
// other is summed out. joint is its probability with the records.
func (s *Sequence) BestPath() (path []int32, joint Mass, err error) {
	switch {
	case s.idle():
		return nil, Mass{}, ErrForeignHandle
	case s.tracking.chosen == nil:
		return nil, Mass{}, ErrNoPath
	}
	rankers := [2]*plan.Ranker{plan.NewRanker(s.tracking.queries[ir.PathFirst].plan, 1), plan.NewRanker(s.tracking.queries[ir.PathNext].plan, 1)}
	place := make(map[*Var]int, len(s.tracking.chosen))
	for i, v := range slices.Backward(s.tracking.chosen) {
		place[v] = i
	}
	path = make([]int32, s.Len()*len(s.tracking.vars))
	best, mass, last := make([]int32, len(s.tracking.chosen)), make([]plan.Mass, 1), plan.Mass{Frac: 1}
	// allowed marks the cell of the belief that the rest of the path starts from.
	allowed := slices.Repeat([]plan.Mass{{Frac: 1}}, s.tracking.beliefCells)
	scale := s.walkBack(s.newPass(ir.BestFirst), func(step int, before []plan.Mass) {
		later := min(step, 1)
		rankers[later].Run(s.inputsAt(step), nil, s.factorsAt(step, ir.PathFirst+later, before, allowed), best, mass)
		if step == s.Len()-1 {
			last = mass[0]
		}
		for i, v := range s.tracking.vars {
			path[step*len(s.tracking.vars)+i] = best[place[v]]
		}
		cell := 0
		for i, state := range best[len(best)-len(s.tracking.carried):] {
			cell = cell*s.tracking.carried[i].numStates() + int(state)
		}
		clear(allowed)
		allowed[cell].Frac = 1
	})
	if joint = Mass(product(scale, last)); !positive(plan.Mass(joint)) {
		return nil, Mass{}, errNotProbability
	}
	return path, joint, nil
}

// pass runs a pair of plans: one for the first step and one for the others.
type pass struct {
	sequence *Sequence
	first    int
	machines [2]*plan.Machine
	out      []float64
}

func (s *Sequence) newPass(first int) *pass {
	a, b := s.tracking.queries[first], s.tracking.queries[first+1]
	return &pass{s, first, [2]*plan.Machine{plan.NewMachine(a.plan), plan.NewMachine(b.plan)}, make([]float64, a.Cells())}
}

// advance runs a step on a table about the step before, and any about this one.
func (p *pass) advance(step int, before, now, carry []plan.Mass) plan.Mass {
	later := min(step, 1)
	return p.machines[later].Advance(p.sequence.inputsAt(step), nil, p.sequence.factorsAt(step, p.first+later, before, now), p.out, carry)
}

// walkBack visits the steps from last to first, each with the table that forward
// carries into it. It returns the product of forward's masses before the last step.
//
// Of n tables it keeps one in every √n, and works out those between again.
func (s *Sequence) walkBack(forward *pass, visit func(step int, before []plan.Mass)) plan.Mass {
	n, span := s.Len(), 1+int(math.Sqrt(float64(s.Len())))
	tables := slices.Collect(slices.Chunk(make([]plan.Mass, 2*span*s.tracking.beliefCells), s.tracking.beliefCells))
	kept, block := tables[:span], tables[span:]
	scale := plan.Mass{Frac: 1}
	for step := range n - 1 {
		scale = product(scale, forward.advance(step, block[0], nil, block[0]))
		if (step+1)%span == 0 {
			copy(kept[(step+1)/span], block[0])
		}
	}
	for end := n; end > 0; {
		start := (end - 1) / span * span
		copy(block[0], kept[start/span])
		for i := range end - start - 1 {
			forward.advance(start+i, block[i], nil, block[i+1])
		}
		for ; end > start; end-- {
			visit(end-1, block[end-1-start])
		}
	}
	return scale
}
