package runtime

import (
	"errors"
	"slices"

	"github.com/credence-go/credence/internal/ir"
	"github.com/credence-go/credence/internal/plan"
)

// ErrNoTime refuses to track a model in which no step depends on the one before.
var ErrNoTime = errors.New("the model has no time: none of its variables has a prev. parent")

// Tracking is a handle to the plans that follow a model through time. It never
// changes, and goroutines may share it.
type Tracking struct {
	prog *Program
	// model marks the states that it writes. It also takes those marked with network.
	model, network modelID
	// later is nil unless a step can decide.
	later   *laterDecision
	queries [ir.TrackPlans]*Query
	// formulaPlaces holds where each query's formulas are among those of the filter
	// for the same step.
	formulaPlaces [ir.TrackPlans][]int
	// marginals has the layout of one step's answer.
	marginals Query
	// vars are reported, and a belief is the joint table of carried. chosen holds
	// the variables of ir.PathNext, and is nil if there are no plans for paths.
	vars, carried, chosen []*Var
	beliefCells           int
}

// Tracking returns the program's tracking, or [ErrNoTime].
func (p *Program) Tracking() (*Tracking, error) {
	if p.tracking == nil {
		return nil, ErrNoTime
	}
	return p.tracking, nil
}

// Program returns the program whose records the tracking reads.
func (t *Tracking) Program() *Program { return t.prog }

// Vars returns the variables that are reported for each step.
func (t *Tracking) Vars() []*Var { return slices.Clone(t.vars) }

// Tables returns the layout of one step's marginals: a table for each of
// [Tracking.Vars].
func (t *Tracking) Tables() []Table { return t.marginals.Tables() }

// Cells returns the length of one step's marginals.
func (t *Tracking) Cells() int { return t.marginals.Cells() }

// Tracker holds the scratch memory for filtering. It belongs to one goroutine
// and keeps nothing from one call to the next, so it can serve any number of
// streams, each with its own [TrackState].
type Tracker struct {
	tracking *Tracking
	// filters holds that of the first step and that of the others.
	filters [2]filter
	// inputs reads the states of a record.
	inputs *run
	// marginals is the end of cells.
	cells, marginals []float64
	// belief is that of the latest step, until a state takes it.
	belief []plan.Mass
	// deciders holds that of the first step and that of the others. The second is
	// nil unless a step can decide.
	deciders [2]*Decider
}

// filter runs the plan of one step.
type filter struct {
	machine  *plan.Machine
	formulas *formulaMachine
	// inputFactors holds the belief, after the first step, and then the formulas' tables.
	inputFactors [][]plan.Mass
}

// NewTracker allocates all the memory that filtering and deciding need.
func (t *Tracking) NewTracker() *Tracker {
	if t == nil || t.prog == nil {
		return new(Tracker)
	}
	first, next := t.queries[ir.FilterFirst], t.queries[ir.FilterNext]
	k := &Tracker{tracking: t, inputs: newRun(first), cells: make([]float64, first.Cells()), belief: make([]plan.Mass, t.beliefCells)}
	formulas := next.newFormulaMachine()
	k.filters = [2]filter{
		{k.inputs.machine, k.inputs.formulas, k.inputs.formulas.tables()},
		{plan.NewMachine(next.plan), formulas, append([][]plan.Mass{nil}, formulas.tables()...)},
	}
	k.marginals = k.cells[len(k.cells)-t.Cells():]
	k.deciders = t.newDeciders()
	return k
}

// Step moves a stream on by one record, and returns the marginals at that step
// given every record so far. They overwrite dst, which may be nil. A record that
// observes nothing predicts.
//
// A bad or impossible record leaves the state as it was, and gives no marginals.
// Once the state and dst have grown, Step does not allocate.
func (k *Tracker) Step(s *TrackState, r *Record, dst []float64) ([]float64, error) {
	if t := k.tracking; t == nil || s == nil || r == nil || r.prog != t.prog {
		return dst[:0], ErrForeignHandle
	}
	if err := r.read(); err != nil {
		return dst[:0], err
	}
	mass, err := k.advance(s, r)
	if err != nil {
		return dst[:0], err
	}
	k.commit(s, mass)
	return append(dst[:0], k.marginals...), nil
}

// advance filters a valid record into k.cells and k.belief, and returns its
// probability given those before. It does not change the state.
func (k *Tracker) advance(s *TrackState, r *Record) (plan.Mass, error) {
	t, f := k.tracking, &k.filters[min(s.steps, 1)]
	if f.formulas != nil {
		if err := f.formulas.ofRecord(&r.rec.Inputs); err != nil {
			return plan.Mass{}, err
		}
	}
	switch {
	case s.steps == 0:
	case s.lease.Lapsed():
		return plan.Mass{}, ErrStaleCopy
	case !t.accepts(&s.model, len(s.belief)):
		return plan.Mass{}, ErrForeignState
	default:
		f.inputFactors[0] = s.belief
	}
	states := k.inputs.statesOf(&r.rec.Inputs)
	mass := f.machine.Advance(states, nil, f.inputFactors, k.cells, k.belief)
	if !(mass.Frac > 0) {
		return mass, k.blame(f, states)
	}
	if !t.queries[ir.FilterFirst].valid(mass, k.cells) {
		return mass, errNotProbability
	}
	return mass, nil
}

// commit moves a stream on to the step that advance has worked out.
func (k *Tracker) commit(s *TrackState, mass plan.Mass) {
	s.model, s.mass = k.tracking.model, product(plan.Mass(s.Evidence()), mass)
	s.resize(len(k.belief))
	s.belief, k.belief = k.belief, s.belief
	s.steps++
}

// product is [plan.Mass.Times], but leaves the exponent alone while it can.
func product(a, b plan.Mass) plan.Mass {
	if frac := a.Frac * b.Frac; frac > 0x1p-500 && frac < 0x1p500 {
		return plan.Mass{Frac: frac, Exp: a.Exp + b.Exp}
	}
	return a.Times(b)
}

// blame names the first input that contradicts the belief and those before it.
func (k *Tracker) blame(f *filter, states []int32) error {
	return k.inputs.blame(states, func(trial []int32) bool {
		return f.machine.Advance(trial, nil, f.inputFactors, k.cells, k.belief).Frac > 0
	})
}
