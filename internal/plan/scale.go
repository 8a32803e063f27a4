package plan

import (
	"math"
	"unsafe"

	"github.com/credence-go/credence/internal/kernel"
)

// In a wide run, a dense step uses the ordinary kernels if each operand can have
// one exponent for all its cells, and no product or sum then leaves the normal
// range of float64. Scaling by a power of two is exact, so that gives the very
// bits that an exponent for each cell would.

// leastNormal and mostNormal bound the base-2 logarithms that a scaled table may hold.
const leastNormal, mostNormal = -1020, 1020

// bounds holds powers of two between which a table's positive cells lie.
type bounds struct{ low, high int64 }

// scale describes a table whose cells share one exponent.
type scale struct {
	bounds
	exponent int64
	// shared is false for a table that has an exponent for each cell after all.
	shared bool
}

func boundsOf(cells []float64) bounds {
	// Any numbers serve as the exponents.
	return boundsIn(kernel.Survey(cells, unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells))))
}

func boundsIn(s kernel.Limits) bounds {
	switch {
	case s.Most == 0:
		return bounds{}
	case s.Least < 1<<52:
		return bounds{-1074, s.Most>>52 - 1022}
	}
	return bounds{s.Least>>52 - 1023, s.Most>>52 - 1022}
}

func (b bounds) normal() bool { return b.low >= leastNormal && b.high <= mostNormal }

// operand is a table that a step is about to read.
type operand struct {
	extent
	step int
	*scale
}

// contractScaled runs dense step i of a wide run.
func (x *executor) contractScaled(i int, spans []Span) {
	l, f, result := x.loops[i], &x.flows[i], &x.scales[i]
	var own [2]scale
	a, b := x.operand(&f.operands[0], &own[0]), x.operand(&f.operands[1], &own[1])
	if a.end-a.start < b.end-b.start {
		a, b = b, a
	}
	product := func() bounds { return bounds{a.low + b.low, a.high + b.high + f.growth} }
	shared := a.shared && b.shared && !f.aliased
	if shared && !product().normal() {
		// Bounds only ever widen from step to step, so look at the cells.
		x.tighten(a)
		x.tighten(b)
		x.shift(b, -(product().low+product().high)/2)
		if !product().normal() {
			x.shift(a, -(product().low+product().high)/2)
		}
	}
	cells, stale := l.written(spans)
	out := extent{l.Out, l.Out + cells}
	x.written[i] = out
	if stale {
		clear(x.scratch[out.start:out.end]) // stale numbers would be outside the bounds
	}
	if !shared || !product().normal() {
		x.spell(a)
		x.spell(b)
		l.run(&x.workspace, spans, x.exponents)
		result.shared = false
		return
	}
	x.contract(l, spans)
	*result = scale{product(), a.exponent + b.exponent, true}
	if f.exposed {
		x.setExponents(out, result.exponent)
	}
}

// operand finds a table's scale. That of one which no dense step wrote goes in own.
func (x *executor) operand(from *source, own *scale) operand {
	cells := from.extent
	switch from.step {
	case fromTables:
		*own = scale{bounds: from.constant, shared: true}
	case fromCells:
		*own = x.align(from.extent)
	default:
		own, cells = &x.scales[from.step], x.written[from.step]
		if !own.shared {
			*own = x.align(cells)
		}
	}
	return operand{cells, from.step, own}
}

// align gives some cells one exponent, unless they are too far apart.
func (x *executor) align(cells extent) scale {
	values, exponents := x.scratch[cells.start:cells.end], x.exponents[cells.start:cells.end]
	limits := kernel.Survey(values, exponents)
	if limits.Most == 0 {
		return scale{shared: true}
	}
	if s := (scale{boundsIn(limits), limits.Low, true}); limits.Low == limits.High && s.normal() {
		return s
	}
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for i, value := range values {
		if value != 0 {
			exp := Mass{value, exponents[i]}.tidy().Exp
			low, high = min(low, exp-1), max(high, exp)
		}
	}
	middle := low + (high-low)/2
	s := scale{bounds{low - middle, high - middle}, middle, true}
	if !s.normal() {
		return scale{}
	}
	for i, value := range values {
		m := Mass{value, exponents[i]}.tidy()
		values[i], exponents[i] = timesPower(m.Frac, m.Exp-middle), middle
	}
	return s
}

// timesPower multiplies by a power of two. Both x and the result are normal, or 0.
func timesPower(x float64, power int64) float64 {
	if x == 0 {
		return 0
	}
	return math.Float64frombits(math.Float64bits(x) + uint64(power)<<52)
}

func (x *executor) tighten(o operand) {
	if o.step >= 0 {
		o.bounds = boundsOf(x.scratch[o.start:o.end])
	}
}

// shift multiplies the cells of a table in scratch memory by a power of two, or as
// near to it as they can bear, and makes up for that in its exponent.
func (x *executor) shift(o operand, power int64) {
	if o.step == fromTables {
		return
	}
	power = min(max(power, leastNormal-o.low), mostNormal-o.high)
	cells := x.scratch[o.start:o.end]
	for i, value := range cells {
		cells[i] = timesPower(value, power)
	}
	*o.scale = scale{bounds{o.low + power, o.high + power}, o.exponent - power, true}
	if o.step == fromCells || x.flows[o.step].exposed {
		x.setExponents(o.extent, o.exponent)
	}
}

// spell writes a table's exponent beside each of its cells.
func (x *executor) spell(o operand) {
	if o.step >= 0 && o.shared {
		x.setExponents(o.extent, o.exponent)
	}
}

func (x *executor) setExponents(cells extent, exponent int64) {
	exponents := x.exponents[cells.start:cells.end]
	// Copying is much faster than a loop of stores.
	const few = 16
	for i := range exponents[:min(len(exponents), few)] {
		exponents[i] = exponent
	}
	for done := few; done < len(exponents); done *= 2 {
		copy(exponents[done:], exponents[:done])
	}
}
