// Package plan defines the compiled form of one query, and executes it.
// It is the contract between the compiler and package runtime, which is what
// hosts use.
//
// A plan works on a scratch memory of numbered slots, in four stages:
//
//  1. Picks copy the rows of precomputed tables that the evidence selects.
//  2. Dots compute sparse sums of products of slots.
//  3. Dense steps contract large strided tables, sliced by the evidence and what follows from it. They
//     alternate with further dots.
//  4. Ratios divide each output table by its total.
//
// The plan fixes the order of every sum, so results have the same bits single
// or batched, in assembly or in Go. A [Plan] never changes and may be shared; a
// [Machine] holds the scratch memory of one goroutine.
package plan

import (
	"sync/atomic"

	"github.com/credence-go/credence/internal/kernel"
)

// What an input's state index may be, besides a state.
const (
	// Missing leaves the input unobserved.
	Missing = -1
	// Weighted gives each of the input's states a likelihood.
	Weighted = -2
)

// Limits of the instruction format.
const (
	// MaxSlots bounds the scratch memory, and the tables likewise, to 4 GiB.
	MaxSlots = 1<<29 - 1
	// MaxTerms is the longest sum that one dot computes.
	MaxTerms = kernel.MaxTerms
	// PickChunk is the multiple to which a pick rounds up the cells it copies.
	PickChunk = kernel.PickChunk
	// Lanes is how many records a batch evaluates side by side.
	Lanes = kernel.Lanes
	// Line is the number of slots in a cache line.
	Line = kernel.Line
)

// Plan computes posterior tables from one state index for each input.
type Plan struct {
	// Cards holds the number of states of each input.
	Cards []int32
	// Outputs holds the number of cells of each output table.
	Outputs []int32
	// Slots is the size of the scratch memory, which starts with Constants. A slot that nothing writes is 0.
	Slots     int32
	Constants []float64
	// Tables is read by picks and dense steps.
	Tables []float64
	// Picks is written by [AppendPick].
	Picks      []uint32
	Indicators []Indicator
	Steps      []Step
	// Ratios is written by [AppendRatio]. The total of its last table, times two
	// to the power Shift, is the probability of the evidence.
	Ratios []uint32
	Shift  int64
	// Floor is the least total that underflow cannot have harmed. Below it the
	// plan runs again with a wide exponent; if it is infinite, only so.
	Floor float64
	// Least bounds from below the base-2 logarithm of every positive number that
	// the plan computes, if no evidence is weighted and it has no input factor.
	Least int64
	// SideBySide says that a batch runs faster with one record in each lane.
	// It then slices nothing, which only adds terms that are zero.
	SideBySide bool
	// Propagation is nil unless dense steps skip more states than the evidence itself rules out.
	Propagation *Propagation
	// InputFactors are the tables that [Machine.Advance] takes from its caller.
	InputFactors []InputFactor
	// Choices lead a [Ranker] from the largest product back to the states of the
	// Chosen variables that gave it.
	Choices []Choice
	Chosen  int32
	// BestStates and BestMass, unless empty, hold the best answer to every record.
	// [Plan.TabulateBest] fills them.
	BestStates []int32
	BestMass   []Mass

	// packing is worked out for the first machine, and shared by the rest.
	packing atomic.Value
	// traced holds the flow of each step, likewise.
	traced atomic.Value
	// answers holds what [Plan.tabulate] returns, likewise.
	answers atomic.Value
	// frugal is set by [Plan.DropCaches].
	frugal bool
}

// InputFactor is where a table from the caller goes in scratch memory.
type InputFactor struct{ Slot, Cells int32 }

// Choice sets the Free variables so that a product of two tables is largest,
// given the Known ones, which earlier choices set. An axis's Out is the position
// of its variable among the chosen.
type Choice struct {
	A, B        View
	Known, Free []Axis
}

// View is a table that outlasts the run. If Slots is not empty, it holds the
// slot of each cell.
type View struct {
	Operand
	Slots []int32
}

// Indicator writes an input's evidence as one weight for each state. It serves
// inputs with too many states for a table of all their rows.
type Indicator struct{ Input, Slot int32 }

// Step runs its dots, written by [AppendDots], and then its dense contraction
// if it has one.
type Step struct {
	Dots  []uint32
	Dense *Dense
}

// Dense computes, for each combination of the Keep axes, Run adjacent cells:
// the sum over the Sum axes of a product of two operands.
//
// An axis that has an input takes only the states of its [Span]. The cells of the result
// that this skips hold stale numbers, so every later step must skip them too or
// keep them apart, unless Scrub zeroes them.
type Dense struct {
	A, B Operand
	// Out is the first slot of the result.
	Out int32
	Run int32
	// Spread says that B has one number for each run, where A has Run.
	Spread bool
	// Max keeps the largest product in place of the sum.
	Max       bool
	Keep, Sum []Axis
	// Scrub lists axes of the result that are zeroed outside their spans.
	Scrub []Axis
}

// Operand is where a table starts: in [Plan.Tables] or in scratch memory.
type Operand struct {
	Table  bool
	Offset int32
}

// Axis is one variable of a dense step, with its stride in each table.
type Axis struct {
	Size, A, B, Out int32
	// Input is the input, or other variable of [Plan.Propagation], that slices the axis, or -1.
	Input int32
}

// Cells returns the number of cells in all output tables.
func (p *Plan) Cells() int {
	cells := 0
	for _, n := range p.Outputs {
		cells += int(n)
	}
	return cells
}

// Work returns the multiply-adds that one record takes before any slicing.
func (p *Plan) Work() float64 {
	work := 0.0
	for _, step := range p.Steps {
		for dot := range dots(step.Dots) {
			work += float64(len(dot.terms) / 2)
		}
		if d := step.Dense; d != nil {
			work += float64(float64(d.Run) * volume(d.Keep) * volume(d.Sum))
		}
	}
	return work
}

func volume(axes []Axis) float64 {
	cells := 1.0
	for _, axis := range axes {
		cells *= float64(axis.Size)
	}
	return cells
}
