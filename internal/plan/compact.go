package plan

import (
	"cmp"
	"math"
	"slices"
)

// A table that only dense steps see need not keep room for the states that evidence
// rules out. Without them its cells are adjacent, so they fill cache lines and vectors.

// compaction holds, for each of a step's tables, the sliced axes that take only the room of their spans,
// the innermost first. Axes further in keep their room.
type compaction [3][]int32

// mostCompacted is the most such axes of a table, each of which has at least two states.
const mostCompacted = 31

// room holds, for each table, the cells that the first so many of those axes take in one record.
type room [3][mostCompacted + 1]int32

// boundAxis is an axis whose stride in each table is a multiple of the room of the compacted axes within it.
type boundAxis struct {
	Axis
	within [3]uint8
}

func bind(axes []Axis) []boundAxis {
	bound := make([]boundAxis, len(axes))
	for i, axis := range axes {
		bound[i].Axis = axis
	}
	return bound
}

func (axis *Axis) stride(table int) *int32 { return [3]*int32{&axis.A, &axis.B, &axis.Out}[table] }

const noAxis = math.MaxInt32

// compactTables finds the axes of each result that its writer and all its readers slice.
func (x *executor) compactTables() {
	from := make([]int32, len(x.flows))
	for i, f := range x.flows {
		l := x.loops[i]
		if l == nil {
			continue
		}
		from[i] = 1
		if f.exposed || f.aliased || len(l.Scrub) > 0 {
			from[i] = noAxis
		}
		for side, o := range f.operands {
			if o.step < 0 {
				continue
			}
			from[o.step] = max(from[o.step], agreedFrom(x.loops[o.step].slicedStrides(2), l.slicedStrides(side)))
		}
	}
	for i, f := range x.flows {
		l := x.loops[i]
		if l == nil {
			continue
		}
		l.compactFrom(2, from[i])
		for side, o := range f.operands {
			if o.step >= 0 {
				l.compactFrom(side, from[o.step])
			}
		}
	}
}

// compactFrom compacts a table's sliced axes of at least the given stride.
func (l *loop) compactFrom(table int, least int32) {
	inner := slices.DeleteFunc(l.slicedStrides(table), func(axis Axis) bool { return axis.Out < least })
	slices.Reverse(inner)
	inner = inner[:min(len(inner), mostCompacted)]
	for _, axes := range [2][]boundAxis{l.keep, l.sum} {
		for i := range axes {
			stride := axes[i].stride(table)
			for whole, j := *stride, 0; j < len(inner) && inner[j].Out < whole; j++ {
				*stride /= inner[j].Size
				axes[i].within[table]++
			}
		}
	}
	for _, axis := range inner {
		l.compact[table] = append(l.compact[table], axis.Input)
		if table == 2 {
			l.cells /= axis.Size
		}
	}
	// Such an axis starts at its first cell, wherever its span does.
	for i := range l.sliced {
		if stride := l.sliced[i].stride(table); *stride >= least {
			*stride = 0
		}
	}
}

// slicedStrides returns the sliced axes of A, B or the result, by that number. The outermost
// comes first, and each has only its stride in that table, as Out.
func (l *loop) slicedStrides(table int) (axes []Axis) {
	for _, axis := range l.sliced {
		if stride := *axis.stride(table); stride > 0 {
			axes = append(axes, Axis{Size: axis.Size, Out: stride, Input: axis.Input})
		}
	}
	slices.SortFunc(axes, func(x, y Axis) int { return cmp.Compare(y.Out, x.Out) })
	return axes
}

// agreedFrom returns the least stride from which two steps slice a table alike.
func agreedFrom(written, read []Axis) int32 {
	from := int32(noAxis)
	for i := 0; i < min(len(written), len(read)) && written[i] == read[i]; i++ {
		from = written[i].Out
	}
	return from
}

func (c *compaction) measure(r *room, spans []Span) {
	for table, inputs := range c {
		cells := int32(1)
		for i, input := range inputs {
			r[table][i%len(r[table])], cells = cells, cells*spans[input].Count
		}
		r[table][len(inputs)] = cells
	}
}

// appendFree appends the axes that a record leaves several states, with the sizes and strides that they then have.
func (r *room) appendFree(free []Axis, axes []boundAxis, spans []Span) []Axis {
	for i := range axes {
		axis := &axes[i]
		if size := axis.span(spans).Count; size > 1 {
			within := func(table int) int32 { return r[table][axis.within[table]%uint8(len(r[table]))] }
			free = append(free, Axis{Size: size, A: axis.A * within(0), B: axis.B * within(1), Out: axis.Out * within(2)})
		}
	}
	return free
}

// written returns the cells that a step's result takes, and whether evidence leaves some of them stale.
func (l *loop) written(spans []Span) (cells int32, stale bool) {
	cells = l.cells
	for _, input := range l.compact[2] {
		cells *= spans[input].Count
	}
	for _, axis := range l.sliced {
		stale = stale || axis.Out > 0 && spans[axis.Input].Count < axis.Size
	}
	return cells, stale
}
