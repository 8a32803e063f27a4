package plan

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/credence-go/credence/internal/kernel"
)

// A dense step is a batch of matrix products on vectors: its rows are the axes
// that only A has, its columns those that only B has, and its batch the rest.
// Each cell's sum is in the plan's order however these are arranged, so that is
// chosen here, for the processor and for the axes that a record leaves free.

// loop is a dense step bound to its memory. It lists the inner axes for the
// kernel, and walks the remaining ones itself.
type loop struct {
	*Dense
	// fixed holds the lists of a step that keeps its own. Those of any other are on the
	// shelf, or are made for each record.
	fixed *lists
	// sliced holds the axes that evidence may slice, with the strides by which their states move the start.
	sliced []Axis
	// shelf may be nil. shelved holds where on it, from 1, each pattern of the sliced axes is. A
	// pattern has a digit for the length of each axis, of which there are so many.
	shelf   *shelf
	lengths []int32
	shelved []uint16
	// density is a running estimate of the share of B that is not zero, and runs
	// counts the runs. They choose between kernels that give the same bits.
	density float32
	runs    uint32

	a, b, out []float64
	// keep is Keep with the axis to vary fastest first, and sum is Sum.
	keep, sum []boundAxis
	compact   compaction
	// scrub is Scrub with the outermost axis first.
	scrub []Axis
	// cells is the size of the result, over that of its compacted axes.
	cells int32
	// most bounds the cells that a kernel may read at once.
	most int
	// copies is set if the step only rearranges A, times one number.
	copies bool
}

// Contract runs a step outside any plan, with nothing observed. It does not
// check bounds.
func (d *Dense) Contract(a, b, out []float64) {
	w := new(workspace)
	newLoop(d, a, b, out, w).run(w, nil, nil)
}

// newLoop binds a step, and makes room in a workspace to run it.
func newLoop(d *Dense, a, b, out []float64, w *workspace) *loop {
	l := &loop{Dense: d, a: a, b: b, out: out, keep: bind(d.Keep), sum: bind(d.Sum), sliced: d.slicedAxes(), most: Line}
	l.cells = d.Run * int32(volume(d.Keep))
	l.scrub = slices.SortedFunc(slices.Values(d.Scrub), func(x, y Axis) int { return cmp.Compare(y.Out, x.Out) })
	slices.Reverse(l.keep)
	// A short run is read as a whole line, so there must be memory past the last.
	if lastA, lastB := d.lastRun(); lastA+Line > cap(a) || !d.Spread && lastB+Line > cap(b) {
		l.most = min(Line, int(d.Run))
	}
	l.density, l.copies = 1, d.Spread && len(d.Sum) == 0 && !slices.ContainsFunc(d.Keep, func(axis Axis) bool { return axis.B != 0 })
	if l.copies {
		slices.SortStableFunc(l.keep, func(x, y boundAxis) int { return cmp.Compare(min(x.A, x.Out), min(y.A, y.Out)) })
	}
	w.reserve(d)
	if volume(d.Sum) <= mostFixedTerms && len(l.sliced) == 0 {
		l.list(w, nil)
		l.fixed = new(new(shelf).keep(&w.lists))
	}
	return l
}

// lastRun returns where the step's last run starts in each operand.
func (d *Dense) lastRun() (a, b int) {
	a, b = int(d.A.Offset), int(d.B.Offset)
	for _, axis := range slices.Concat(d.Keep, d.Sum) {
		a, b = a+int(axis.Size-1)*int(axis.A), b+int(axis.Size-1)*int(axis.B)
	}
	return a, b
}

func (axis *Axis) advance(from kernel.Row, steps int32) kernel.Row {
	return kernel.Row{A: from.A + uint32(steps*axis.A), B: from.B + uint32(steps*axis.B), Out: from.Out + uint32(steps*axis.Out)}
}

// run computes the step, with wide exponents if they are given.
func (l *loop) run(w *workspace, spans []Span, exponents []int64) {
	s := l.prepare(w, spans)
	l.walk(s, s.outer, s.start, exponents)
	l.scrubAll(w, spans)
}

// walk visits each combination of the axes, the first fastest.
func (l *loop) walk(s *lists, axes []Axis, at kernel.Row, exponents []int64) {
	switch {
	case len(axes) > 0:
		axis := &axes[len(axes)-1]
		for range axis.Size {
			l.walk(s, axes[:len(axes)-1], at, exponents)
			at = axis.advance(at, 1)
		}
	case exponents != nil:
		l.contractWide(s, at, exponents)
	default:
		s.Start = at
		s.kernel(&s.Tiles)
	}
}

// prepare lists what a record leaves of the step, and chooses its kernel.
func (l *loop) prepare(w *workspace, spans []Span) *lists {
	s := l.fixed
	if s == nil {
		s = l.listFor(w, spans)
	}
	if s.sparseBelow == 0 {
		return s
	}
	if s.products >= alwaysSampled {
		l.density = l.sample(s)
	} else if l.runs%sampleEvery == 0 {
		weight := max(0.25, 1/float32(1+l.runs/sampleEvery))
		l.density += float32(weight * (l.sample(s) - l.density))
	}
	l.runs++
	s.kernel = s.dense
	if l.density < s.sparseBelow {
		s.kernel, s.Live = s.sparse, unsafe.SliceData(w.live)
	}
	return s
}

// sample returns the share of a few of the listed cells of B that are not zero.
func (l *loop) sample(s *lists) float32 {
	const cells = 32
	random, positive := uint64(l.runs), 0
	among := func(n int) int {
		random = random*6364136223846793005 + 1442695040888963407
		return int(random >> 32 * uint64(n) >> 32)
	}
	for range cells {
		at := s.start.B + s.Batch[among(len(s.Batch))].B + s.Columns[among(len(s.Columns))].B + s.Terms[among(len(s.Terms))].B
		for i := range s.outer {
			at += uint32(among(int(s.outer[i].Size))) * uint32(s.outer[i].B)
		}
		positive += int(min(1, math.Float64bits(l.b[at])))
	}
	return float32(float32(positive) / cells)
}
