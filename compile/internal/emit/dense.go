package emit

import (
	"cmp"
	"slices"

	"github.com/credence-go/credence/internal/cost"
	"github.com/credence-go/credence/internal/plan"
)

// source says what fills a block.
type source uint8

const (
	fromStep      source = iota // dense step number index
	fromTable                   // table, which depends on no evidence
	fromPick                    // a row of table
	fromDots                    // fill
	fromIndicator               // input number index
	fromCaller                  // an input factor
)

// block is a table in adjacent cells, as dense steps read and write them.
type block struct {
	layout []int32
	cells  int64
	source source
	index  int32
	table  *table
	fill   []ref
	// stale lists the variables away from whose observed state the block holds
	// stale numbers. If scrubbed is set, a dot reads it and they are zeroed.
	stale    []int32
	scrubbed bool
	// sparse says that dots write none of the zeros of fill. The block then has memory of its own, which starts as zeros.
	sparse bool

	live bool
	// born and dies are the times of the first write and the last read.
	born, dies int32
	offset     int64
	// line numbers the block's first line for packing, which comes before offset is known.
	line int32
}

// phase returns how many dense steps run before the block is filled.
func (b *block) phase() int32 {
	if b.source == fromStep {
		return b.index + 1
	}
	return 0
}

type denseStep struct {
	*plan.Dense
	a, b, out *block
	cycles    float64
}

func (e *emitter) newBlock(b block) *block {
	b.cells = int64(e.volume(b.layout))
	e.blocks = append(e.blocks, &b)
	return &b
}

// contract emits the dense steps that compute t.
func (e *emitter) contract(t, a, b *tensor, choice layoutChoice, largest bool) {
	run := choice.run
	choice.layout = e.summedInnermost(t, choice)
	if disjoint(a.vars, run) {
		a, b = b, a
	}
	layout := endingIn(choice.layout, run)
	result := e.step(layout, e.operand(a, run), e.operand(b, run), run)
	e.steps[result.index].Max = largest
	if len(layout) > len(t.vars) {
		result = e.copyTo(choice.layout, result)
		e.steps[result.index].Max = largest
	}
	t.blocks, t.dense, t.run = []*block{result}, true, run
}

// operand returns a block of t that ends in the run's variables, or has none of them.
func (e *emitter) operand(t *tensor, run []int32) *block {
	if disjoint(t.vars, run) {
		run = nil
	}
	if b := t.blockEndingIn(run); b != nil {
		return b
	}
	layout := endingIn(t.vars, run)
	var b *block
	switch {
	case t.dense:
		b = e.copyTo(endingIn(t.blocks[0].layout, run), t.blocks[0])
	case t.table == nil:
		b = e.fill(layout, arrange(e, t.refs, t.vars, layout))
	case len(t.table.rows) == 0:
		b = e.newBlock(block{layout: layout, source: fromTable, table: t.table})
	default:
		b = e.newBlock(block{layout: layout, source: fromPick, table: t.table})
	}
	t.blocks = append(t.blocks, b)
	return b
}

// blockEndingIn finds a block of t that ends in run, and is repeated over nothing else.
func (t *tensor) blockEndingIn(run []int32) *block {
	for _, b := range t.blocks {
		if endsIn(b.layout, run) && len(b.layout) == len(without(t.vars, run))+len(run) {
			return b
		}
	}
	return nil
}

// leastPartedWork is the multiply-adds of a plan that several cores may share.
const leastPartedWork = 1 << 20

// keepsZeros reports whether a block that dots fill, of which a share is not zero, is sparse.
func keepsZeros(cells, density float64) bool { return cells >= 8*lineCells && density <= 0.75 }

// fill makes a block of values. A sum with no home yet is computed in place.
func (e *emitter) fill(layout []int32, refs []ref) *block {
	if e.work >= leastPartedWork {
		// A step that never runs parts the copies from the dots before them, which another core may then run.
		e.steps = append(e.steps, denseStep{out: new(block)})
	}
	b, c := e.newBlock(block{layout: layout, source: fromDots, fill: refs}), &e.circuit
	positive := 0
	for _, r := range refs {
		positive += min(1, int(r))
	}
	b.sparse = keepsZeros(float64(len(refs)), float64(positive)/float64(len(refs)))
	for cell, r := range refs {
		// The first cell is always written, which tells a machine where the block starts.
		if b.sparse && r == zero && cell > 0 {
			continue
		}
		if !c.is(r, sumValue) || c.values[r].home != nil {
			r = c.newSum([]term{{r, unit}}, false, int32(len(e.steps)))
		}
		refs[cell], c.values[r].home, c.values[r].cell = r, b, int32(cell)
	}
	return b
}

// copyTo emits a step that rearranges a block, and sums out what layout lacks.
func (e *emitter) copyTo(layout []int32, from *block) *block {
	if e.one == nil {
		e.one = e.newBlock(block{source: fromTable, table: newTable(nil, nil, []float64{1})})
	}
	return e.step(layout, from, e.one, e.cutRun(commonSuffix(layout, from.layout), shortRun))
}

// step emits one dense step. Block a has the run's variables.
func (e *emitter) step(layout []int32, a, b *block, run []int32) *block {
	scope := append(without(a.layout, b.layout), b.layout...)
	stale := append(without(a.stale, b.stale), b.stale...)
	sliced, cycles := without(stale, layout), e.stepCycles(a.layout, b.layout, layout, run, 1)
	if e.volume(scope) >= cost.SlicedWork {
		run = e.wholeRun(run)
		sliced = slices.DeleteFunc(without(scope, run), func(v int32) bool { return e.inputOf[v] < 0 })
	}
	out := e.newBlock(block{layout: layout, source: fromStep, index: int32(len(e.steps))})
	out.stale = within(layout, append(stale, sliced...))
	e.steps = append(e.steps, denseStep{e.shape(layout, a.layout, b.layout, run, sliced), a, b, out, cycles})
	return out
}

// shape works out a step's strides. The run ends out and a, and b has all or none of it.
func (e *emitter) shape(out, a, b, run, sliced []int32) *plan.Dense {
	d := &plan.Dense{Run: int32(e.volume(run)), Spread: disjoint(b, run)}
	axes := func(vars []int32) []plan.Axis {
		list := make([]plan.Axis, len(vars))
		for i, v := range vars {
			list[i] = plan.Axis{Size: int32(e.cards[v]), A: e.stride(a, v), B: e.stride(b, v), Out: e.stride(out, v), Input: -1}
			if slices.Contains(sliced, v) {
				list[i].Input = e.inputOf[v]
			}
		}
		return list
	}
	// Walk the largest table in its own order, but finish with each part of a
	// large operand while it is in cache.
	large, small := a, b
	if e.volume(b) > e.volume(a) {
		large, small = b, a
	}
	largest := out
	if e.volume(large) > e.volume(out) {
		largest = large
	}
	distance := func(v int32) int32 {
		for _, operand := range [2][]int32{a, b} {
			if e.volume(operand) > cost.SecondLevelCells/2 && !slices.Contains(operand, v) {
				return 0
			}
		}
		return e.stride(largest, v)
	}
	keep := without(out, run)
	slices.SortStableFunc(keep, func(v, w int32) int { return cmp.Compare(distance(w), distance(v)) })
	d.Keep, d.Sum = axes(keep), axes(without(append(without(small, large), large...), out))
	return d
}
