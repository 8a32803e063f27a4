package plan

import (
	"math"
	"slices"

	"github.com/credence-go/credence/internal/kernel"
)

// Machine runs one valid plan, for one goroutine at a time. Its methods do not
// allocate. They panic if a slice is shorter than the plan needs.
type Machine struct {
	plan          *Plan
	inputs, cells int
	// job is set if the plan is one job and its input factors, and whole if it has none of those.
	job, whole *kernel.Job
	// answers, unless empty, holds what whole gives for each record.
	answers []float64
	single  *executor
	// lanes may be nil. So may pacer, which otherwise decides whether a batch uses them.
	lanes *executor
	pacer *pacer
	// hard is the evidence with Weighted replaced by Missing.
	hard []int32
	// shifts holds the power of two that brings each input's weights to at most 1.
	shifts []int64
	// underflowed is set if the last record needed a wide run, as the next then likely will.
	underflowed bool
}

// NewMachine sets aside all the memory that running the plan takes.
func NewMachine(p *Plan) *Machine {
	m := &Machine{
		plan: p, inputs: len(p.Cards), cells: p.Cells(), single: newSingle(p),
		hard: make([]int32, len(p.Cards)), shifts: make([]int64, len(p.Cards)),
	}
	if math.IsInf(p.Floor, 1) {
		return m
	}
	if len(m.single.jobs) == 1 && len(p.Indicators) == 0 {
		m.job = &m.single.jobs[0]
	}
	if len(p.InputFactors) == 0 {
		m.whole = m.job
	}
	if m.whole != nil {
		m.answers = p.tabulate(m.whole)
	}
	m.prepareBatches()
	return m
}

// Run takes a state index or [Missing] for each input, writes the output tables
// to out, and returns the probability of the evidence. On failure out is zeroed.
func (m *Machine) Run(states []int32, out []float64) Mass {
	states, out = states[:m.inputs], out[:m.cells]
	total := 0.0
	if len(m.answers) > 0 {
		total = m.lookUp(states, out)
	} else if m.whole != nil && !m.underflowed {
		total = kernel.Run(m.whole, states, out)
	}
	if total >= m.plan.Floor {
		return Mass{total, m.plan.Shift}
	}
	e := evidence{states: states, hard: states}
	return m.finish(&e, m.run(&e, out), out)
}

// RunWeighted is like [Machine.Run], but an input whose state is [Weighted] has
// the likelihoods weights[input], which are finite and not negative.
func (m *Machine) RunWeighted(states []int32, weights [][]float64, out []float64) Mass {
	var e evidence
	m.weigh(&e, states, weights)
	return m.finish(&e, m.run(&e, out[:m.cells]), out[:m.cells])
}

// weigh sets e to a record. If weights is nil, no state may be [Weighted].
func (m *Machine) weigh(e *evidence, states []int32, weights [][]float64) {
	if e.states, e.hard = states[:m.inputs], states[:m.inputs]; weights == nil {
		return
	}
	e.hard, e.shifts = m.hard, m.shifts
	for input, state := range e.states {
		if m.hard[input] = state; state == Weighted {
			e.weights, m.hard[input] = weights, Missing
			m.shifts[input] = CeilLog2(slices.Max(weights[input][:m.plan.Cards[input]]))
			e.shift += m.shifts[input]
		}
	}
}

// CeilLog2 returns the least n with x <= 2^n, or 0 if x is 0.
func CeilLog2(x float64) int64 {
	frac, exp := math.Frexp(x)
	if frac == 0.5 {
		exp--
	}
	return int64(exp)
}

// run returns the total of the last table. It runs wide if the total needs that.
func (m *Machine) run(e *evidence, out []float64) Mass {
	p := m.plan
	for input, state := range e.hard {
		if uint32(state+1) > uint32(p.Cards[input]) {
			return badState
		}
	}
	if math.IsInf(p.Floor, 1) {
		return m.single.runWide(e, out)
	}
	if m.underflowed && !m.exact(e) {
		// The plain run may be skipped only if it would have failed, so that no answer depends on the one before.
		if total := m.single.runWide(e, out); total.Float() < p.Floor/2 {
			m.underflowed = total.Frac > 0
			return total
		}
		e.wide = false
	}
	m.underflowed = false
	if total := m.single.run(e, out); total >= p.Floor || m.exact(e) {
		return Mass{Frac: total}
	}
	total := m.single.runWide(e, out)
	m.underflowed = total.Frac > 0
	return total
}

// exact reports whether nothing can have been lost to underflow.
func (m *Machine) exact(e *evidence) bool {
	if e.wide {
		return true
	}
	least := m.plan.Least
	for _, table := range e.inputFactors {
		least += leastExponent(table)
	}
	return e.weights == nil && least >= -1000
}

// finish turns a total into the probability of the evidence.
func (m *Machine) finish(e *evidence, total Mass, out []float64) Mass {
	if total.Frac > 0 {
		return Mass{total.Frac, total.Exp + m.plan.Shift + e.shift}
	}
	if clear(out); total == badState {
		return badState
	}
	return Mass{}
}
