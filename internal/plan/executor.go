package plan

import (
	"time"

	"github.com/credence-go/credence/internal/kernel"
)

// executor is a plan bound to scratch memory with some number of lanes.
type executor struct {
	plan    *Plan
	scratch []float64
	// jobs[i] runs before loops[i]. The first job has the picks, and the last,
	// which no loop follows, the ratios.
	jobs      []kernel.Job
	loops     []*loop
	workspace workspace
	// propagator is nil if the plan slices nothing.
	propagator *Propagator
	// exponents extends each slot of scratch during a wide run.
	exponents []int64
	// flows and scales let each dense step of a wide run have one exponent instead.
	flows  []flow
	scales []scale
	// written holds the cells that each of those steps last wrote.
	written []extent
	// picked spans the slots that picks write.
	picked extent
	// team is nil unless several cores share each run.
	team *team
	// cancel, once closed, makes a wide run stop with a total of 0.
	cancel <-chan struct{}
}

// newSingle binds a plan for one record at a time.
func newSingle(p *Plan) *executor {
	x := newExecutor(p, 1)
	x.propagator = p.newPropagator()
	x.prepareWide()
	x.compactTables()
	return x
}

func newExecutor(p *Plan, lanes int) *executor {
	// The allocator starts 512 bytes or more on a cache line, which vectors want.
	packed := new(packing)
	if lanes == 1 {
		packed = p.packed()
	}
	slots := wholeLines(int(p.Slots) * lanes)
	x := &executor{plan: p, scratch: make([]float64, max(slots+len(packed.pool)+Line, 64))}
	copy(x.scratch[slots:], packed.pool)
	for i := range len(p.Constants) * lanes {
		x.scratch[i] = p.Constants[i/lanes]
	}
	for i, step := range p.Steps {
		x.jobs = append(x.jobs, kernel.Job{Dots: step.Dots, Packs: packed.packs[i], Strips: packed.strips[i], Tables: p.Tables, Scratch: x.scratch})
		var l *loop
		if d := step.Dense; d != nil {
			if lanes > 1 {
				d = d.sideBySide()
			}
			l = newLoop(d, x.memory(d.A), x.memory(d.B), x.scratch, &x.workspace)
		}
		x.loops = append(x.loops, l)
	}
	if n := len(x.loops); n == 0 || x.loops[n-1] != nil {
		x.jobs, x.loops = append(x.jobs, kernel.Job{Tables: p.Tables, Scratch: x.scratch}), append(x.loops, nil)
	}
	if !p.frugal {
		shareShelf(x.loops, p.Propagation != nil)
	}
	x.jobs[0].Picks, x.jobs[len(x.jobs)-1].Ratios = p.Picks, p.Ratios
	return x
}

func (x *executor) memory(o Operand) []float64 {
	if o.Table {
		return x.plan.Tables
	}
	return x.scratch
}

// slice works out the record's spans, unless that is done.
func (x *executor) slice(e *evidence) {
	if e.spans == nil && x.propagator != nil {
		e.spans = x.propagator.Spans(e.hard)
	}
}

// run evaluates one record whose states are in range, and returns its total.
func (x *executor) run(e *evidence, out []float64) (total float64) {
	x.slice(e)
	if x.team != nil {
		x = x.team.begin(x)
	}
	x.loadFactors(e)
	job := &x.jobs[0]
	if e.weights != nil || len(x.plan.Indicators) > 0 {
		kernel.Run(&kernel.Job{Picks: job.Picks, Tables: job.Tables, Scratch: x.scratch}, e.hard, nil)
		x.observe(e)
		rest := *job
		rest.Picks, job = nil, &rest
	}
	for i, l := range x.loops {
		if i > 0 {
			job = &x.jobs[i]
		}
		if len(job.Picks)+len(job.Dots)+len(job.Ratios) > 0 {
			total = kernel.Run(job, e.hard, out)
		}
		if x.team != nil {
			x.team.run(x, e.spans)
			return kernel.Run(&x.jobs[len(x.jobs)-1], e.hard, out)
		}
		if l != nil {
			l.run(&x.workspace, e.spans, nil)
		}
	}
	return total
}

// runLanes evaluates [Lanes] records. It reports false if a state is out of range.
func (x *executor) runLanes(states []int32, inputs int, out []float64, cells int, totals *[Lanes]float64) bool {
	for i, l := range x.loops {
		if !kernel.RunLanes(&x.jobs[i], states, inputs, out, cells, totals) {
			return false
		}
		if l != nil {
			l.run(&x.workspace, nil, nil)
		}
	}
	return true
}

// sideBySide returns the step for a scratch memory of [Lanes] numbers a slot.
// The lanes become the run, and a constant table is spread across them.
func (d *Dense) sideBySide() *Dense {
	run := Axis{Size: d.Run, A: 1, B: 1, Out: 1, Input: -1}
	if d.Spread {
		run.B = 0
	}
	wide := &Dense{A: d.A, B: d.B, Out: d.Out * Lanes, Run: Lanes, Spread: d.A.Table || d.B.Table, Max: d.Max}
	if d.A.Table {
		wide.A, wide.B = d.B, d.A
	}
	scaleB := int32(Lanes)
	if wide.Spread {
		scaleB = 1
	}
	wide.A.Offset *= Lanes
	wide.B.Offset *= scaleB
	widen := func(to []Axis, axes ...Axis) []Axis {
		for _, axis := range axes {
			if d.A.Table {
				axis.A, axis.B = axis.B, axis.A
			}
			to = append(to, Axis{axis.Size, axis.A * Lanes, axis.B * scaleB, axis.Out * Lanes, -1})
		}
		return to
	}
	wide.Keep, wide.Sum = widen(widen(nil, d.Keep...), run), widen(nil, d.Sum...)
	return wide
}

// Peak measures how many multiply-adds a second this core does on registers,
// with the instructions that the kernels use. It takes some milliseconds.
func Peak() float64 {
	best := 0.0
	for range 10 {
		start := time.Now()
		work := kernel.Spin(300_000)
		best = max(best, float64(work)/time.Since(start).Seconds())
	}
	return best
}
