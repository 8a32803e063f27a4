package emit

import (
	"math"
	"slices"

	"github.com/credence-go/credence/internal/cost"
	"github.com/credence-go/credence/internal/plan"
)

// This file describes steps to package cost.

// stepCycles estimates a step that writes layout from operands over a and b. The
// first is given all of the run's variables, and so is the second if it has any.
func (e *emitter) stepCycles(a, b, layout, run []int32, density float64) float64 {
	s := cost.Step{Rows: 1, Columns: 1, Batch: 1, Terms: 1, Spread: disjoint(b, run), Density: density, Out: e.volume(layout)}
	a, b = without(a, run), without(b, run)
	cells := e.volume(run)
	if s.A, s.B = cells*e.volume(a), e.volume(b); !s.Spread {
		s.B *= cells
	}
	scope := append(without(a, b), b...)
	sliced := e.Sliced != nil && cells*e.volume(scope) >= cost.SlicedWork
	if sliced {
		e.addSlicedRun(&s, run)
	} else {
		s.Run.Add(1, cells)
	}
	for _, v := range scope {
		size := float64(e.cards[v])
		if sliced && e.inputOf[v] >= 0 {
			size = e.Sliced[v]
			s.SlicedAxes++
		}
		s.AddAxis(size, slices.Contains(a, v), slices.Contains(b, v), slices.Contains(layout, v))
	}
	return s.Cycles()
}

// laneCycles estimates one record's share of a step that a batch runs side by side. The
// lanes are then the run, and a constant table is spread across them.
func (e *emitter) laneCycles(step *denseStep) float64 {
	a, b := step.a, step.b
	if a.source == fromTable {
		a, b = b, a
	}
	s := cost.Step{Rows: 1, Columns: 1, Batch: 1, Terms: 1, Spread: b.source == fromTable, Density: 1}
	s.A, s.B, s.Out = float64(a.cells*plan.Lanes), float64(b.cells), float64(step.out.cells*plan.Lanes)
	if !s.Spread {
		s.B *= plan.Lanes
	}
	s.Run.Add(1, plan.Lanes)
	for _, v := range append(without(a.layout, b.layout), b.layout...) {
		s.AddAxis(float64(e.cards[v]), slices.Contains(a.layout, v), slices.Contains(b.layout, v), slices.Contains(step.out.layout, v))
	}
	return s.Cycles() / plan.Lanes
}

// productCycles estimates the steps that compute t with some run, from operands that suit it.
// It is infinite if they would take too much memory.
func (e *emitter) productCycles(t, a, b *tensor, run []int32) float64 {
	written := endingIn(t.vars, run)
	if e.volume(written) > 8*max(t.cells, a.cells, b.cells) {
		return math.Inf(1)
	}
	if disjoint(a.vars, run) {
		a, b = b, a
	}
	cycles := e.stepCycles(a.vars, b.vars, written, run, b.likelyDensity())
	if len(written) > len(t.vars) {
		cycles += e.stepCycles(written, nil, t.vars, endWithin(run, t.vars), 1)
	}
	return cycles
}

// addSlicedRun describes a run that ends at the first of its outer variables to be observed.
func (e *emitter) addSlicedRun(s *cost.Step, run []int32) {
	whole := e.wholeRun(run)
	chance, length := 1.0, e.volume(whole)
	for i, v := range slices.Backward(run[:len(run)-len(whole)]) {
		card := float64(e.cards[v])
		if e.inputOf[v] >= 0 {
			observed := float64(chance * (card - e.Sliced[v]) / (card - 1))
			s.Run.Add(float64(observed*e.slicedVolume(run[:i])), length)
			s.SlicedAxes++
			chance -= observed
		}
		length *= card
	}
	s.Run.Add(chance, length)
}

// operandCycles estimates what it takes to lay an operand out for a run.
func (e *emitter) operandCycles(t *tensor, run []int32) float64 {
	if disjoint(t.vars, run) {
		run = nil
	}
	if t.blockEndingIn(run) != nil {
		return 0
	}
	cells := e.volume(endingIn(t.vars, run))
	switch {
	case t.dense:
		return e.copyCycles(t.blocks[0].layout, run)
	case t.table == nil && t.refs == nil && cells == t.cells:
		// It is not lowered yet, so it may be given this layout.
		return 0
	case t.table == nil && t.refs == nil:
		return e.copyCycles(t.vars, run)
	case t.table == nil && len(t.blocks) == 0:
		return e.fillCycles(t, cells) - float64(t.cells*t.likelyDensity()/2*e.dotCycles(1, 1))
	case t.table == nil:
		return e.fillCycles(t, cells)
	case len(t.table.rows) == 0:
		return (cells - t.cells) / 2
	}
	return (cells - float64(t.cells*0.7)) / 2
}

// fillCycles estimates the dots that copy a tensor to a block of so many cells.
func (e *emitter) fillCycles(t *tensor, cells float64) float64 {
	if keepsZeros(cells, t.likelyDensity()) {
		return float64(cells*t.likelyDensity()*e.dotCycles(1, 1)) + cost.Resident(cells)
	}
	return float64(cells * e.dotCycles(1, 1))
}

// copyCycles estimates a step that rearranges a table to end in a run.
func (e *emitter) copyCycles(from, run []int32) float64 {
	layout := endingIn(from, run)
	return e.stepCycles(layout, nil, layout, e.cutRun(commonSuffix(layout, from), shortRun), 1)
}
