package plan

import (
	"iter"
	"slices"

	"github.com/credence-go/credence/internal/kernel"
)

const (
	// fewRows is too few to fill a tile well.
	fewRows = 8
	// These bound the lists, once they have a few rows.
	mostRows    = 64
	mostColumns = 64
	mostBatch   = 32
	// mostExtended bounds a run that axes have joined, once it has a few vectors.
	mostExtended = 512
	// copyRows is how many rows, and columns, use whole lines in a copy.
	copyRows = 8
	// panelVectors is how many of an operand's vectors stay in the first-level cache.
	panelVectors = 256
	// mostFixedTerms is the most terms of a step that keeps lists of its own.
	mostFixedTerms = 512
	// sampleEvery is how many runs go by between looks at the zeros of B, in a step of
	// fewer products than alwaysSampled.
	sampleEvery, alwaysSampled = 32, 1 << 14
	// resultProducts is how many products of vectors take as long as writing one.
	resultProducts = 4
)

// lists says which cells one run of a loop visits.
type lists struct {
	kernel.Tiles
	start kernel.Row
	// kernel is sparse if the density of B is below sparseBelow, and else dense.
	sparseBelow           float32
	kernel, dense, sparse func(*kernel.Tiles)
	// products is the size of the work, in products of vectors.
	products int
	// outer holds the axes that are not listed, the fastest first.
	outer []Axis
	// Lists take whole cache lines, since different cores write to neighbours on a shelf.
	_ [40]byte
}

// workspace is the memory in which one core lists and runs steps.
type workspace struct {
	lists
	// axes is room for those of a step, and live for its terms.
	axes []Axis
	live []kernel.Term
	room room
	gaps []gap
	// part is the part of a split step that the core is running.
	part kernel.Tiles
}

// listedRows bounds the length of any list of a step's rows.
func (d *Dense) listedRows() int {
	rows := max(mostRows, mostColumns, mostBatch, max(int(d.Run), mostExtended)/4+1)
	for _, axis := range d.Keep {
		rows = max(rows, fewRows*int(axis.Size))
	}
	return rows + kernel.MostTile
}

// reserve makes room to list a step without allocating.
func (w *workspace) reserve(d *Dense) {
	rows, terms := d.listedRows(), int(volume(d.Sum))
	w.Batch, w.Rows, w.Columns = slices.Grow(w.Batch[:0], rows), slices.Grow(w.Rows[:0], rows), slices.Grow(w.Columns[:0], rows)
	w.Terms, w.live = slices.Grow(w.Terms[:0], terms), slices.Grow(w.live[:0], terms)
	w.gaps = slices.Grow(w.gaps[:0], len(d.Scrub))
	w.outer, w.axes = slices.Grow(w.outer[:0], len(d.Keep)), slices.Grow(w.axes[:0], len(d.Keep)+len(d.Sum))
}

// list fills a workspace's lists, which start as if each span began at the first state.
func (l *loop) list(w *workspace, spans []Span) {
	w.A, w.B, w.Out, w.start = &l.a[0], &l.b[0], &l.out[0], l.origin()
	l.compact.measure(&w.room, spans)
	w.listTerms(w.room.appendFree(w.axes[:0], l.sum, spans))
	l.listRows(&w.lists, w.room.appendFree(w.axes[:0], l.keep, spans))
}

// origin returns where the step's first cell is in each table.
func (d *Dense) origin() kernel.Row {
	return kernel.Row{A: uint32(d.A.Offset), B: uint32(d.B.Offset), Out: uint32(d.Out)}
}

func (s *lists) listTerms(sum []Axis) {
	terms := s.Terms[:0]
	terms = append(terms, kernel.Term{})
	for i := len(sum) - 1; i >= 0; i-- {
		axis := &sum[i]
		n, inA, inB := len(terms), uint32(axis.A), uint32(axis.B)
		terms = slices.Grow(terms, n*int(axis.Size-1))[:n*int(axis.Size)]
		for j, later := 0, terms[n:]; j < len(later); j++ {
			later[j] = kernel.Term{A: terms[j].A + inA, B: terms[j].B + inB}
		}
	}
	s.Terms = terms
}

func (l *loop) listRows(s *lists, keep []Axis) {
	run, keep := l.extendRun(keep)
	family := kernel.Family{Spread: l.Spread, Largest: l.Max}.For(int(run), l.most)
	s.Width = uint32(min(int(run), family.Width))
	s.Batch, s.Rows, s.Columns = append(s.Batch[:0], kernel.Row{}), append(s.Rows[:0], kernel.Row{}), append(s.Columns[:0], kernel.Row{})
	s.outer, s.sparseBelow = s.outer[:0], 0
	form := kernel.Copy
	if l.copies {
		l.listCopy(s, keep, run)
	} else {
		form = l.listProduct(s, keep, run)
	}
	kernels := family.Kernels()
	s.dense = kernels.Choose(form, len(s.Rows), len(s.Columns))
	if s.kernel = s.dense; l.Spread && form == kernel.Product && len(s.Rows) >= fewRows && len(s.Terms) > 1 {
		// A term costs the sparse kernel a look, and if it is live, a load for each row.
		s.sparse, s.sparseBelow = kernels.Choose(kernel.Sparse, 0, 0), 0.5+0.5/float32(len(s.Columns))-2/float32(len(s.Rows))
	}
	s.products = s.entries() * len(s.Rows) * len(s.Columns) * (len(s.Terms) + resultProducts)
	pad(&s.Rows)
	pad(&s.Columns)
}

// listCopy makes rows of the axes that lie closest in A, and columns of those in the result.
func (l *loop) listCopy(s *lists, keep []Axis, run int32) {
	s.Rows = l.listRun(s.Rows, uint32(run), s.Width)
	for i := range keep {
		switch axis := &keep[i]; {
		case len(s.Rows) < copyRows && (axis.A <= axis.Out || len(s.Columns) >= copyRows):
			s.Rows = axis.multiply(s.Rows)
		case axis.fits(s.Columns, mostColumns):
			s.Columns = axis.multiply(s.Columns)
		default:
			s.addOuter(axis)
		}
	}
}

func (l *loop) listProduct(s *lists, keep []Axis, run int32) kernel.Form {
	rows, columns, batch := int32(1), int32(1), int32(1)
	for i := range keep {
		switch axis := &keep[i]; {
		case axis.B == 0:
			rows *= axis.Size
		case axis.A == 0:
			columns *= axis.Size
		default:
			batch *= axis.Size
		}
	}
	// Where no vector would serve several products, all axes are rows.
	ownB := rows*columns < 3 && (!l.Spread || rows*columns*run <= 2*int32(s.Width)) && (batch > 1 || !l.Spread)
	// What the tiles read again and again should stay in the first-level cache.
	roomForRows, roomForColumns := mostRows, min(mostColumns, 2*panelVectors/len(s.Terms))
	if columns > kernel.MostTile {
		roomForRows = min(mostRows, panelVectors/len(s.Terms))
	}
	switch span := uint32(max(fewRows, roomForRows&^3)) * s.Width; {
	case !l.Spread && !ownB:
		s.Batch = l.listRun(s.Batch, uint32(run), s.Width)
	case columns > kernel.MostTile && uint32(run) > 2*span:
		s.Rows, s.Batch = l.listRun(s.Rows, span, s.Width), l.listRun(s.Batch, uint32(run), span)
	default:
		s.Rows = l.listRun(s.Rows, uint32(run), s.Width)
	}
	for i := range keep {
		switch axis := &keep[i]; {
		case (axis.B == 0 || ownB) && axis.fits(s.Rows, roomForRows):
			s.Rows = axis.multiply(s.Rows)
		case axis.A == 0 && !ownB && axis.fits(s.Columns, roomForColumns):
			s.Columns = axis.multiply(s.Columns)
		default:
			s.addOuter(axis)
		}
	}
	if ownB {
		return kernel.OwnB
	}
	return kernel.Product
}

// addOuter adds an axis to the batch or, once that is long, to those that are walked.
func (s *lists) addOuter(axis *Axis) {
	if axis.fits(s.Batch, mostBatch) {
		s.Batch = axis.multiply(s.Batch)
	} else {
		s.outer = append(s.outer, *axis)
	}
}

// extendRun lengthens a run that does not fill its vectors, by the axes that carry on where
// it ends in every table that has it. It returns the other axes.
func (l *loop) extendRun(keep []Axis) (run int32, others []Axis) {
	for run = l.Run; run%Line != 0; {
		inB := run
		if l.Spread {
			inB = 0
		}
		i := slices.IndexFunc(keep, func(axis Axis) bool { return axis.Out == run && axis.A == run && axis.B == inB })
		if i < 0 || run >= 4*Line && run*keep[i].Size > mostExtended {
			break
		}
		run *= keep[i].Size
		keep = slices.Delete(keep, i, i+1)
	}
	return run, keep
}

// listRun adds a run's parts of the given width, after the first. The last overlaps the one before,
// and rewrites equal values.
func (l *loop) listRun(rows []kernel.Row, run, width uint32) []kernel.Row {
	for i := width; i < run; i += width {
		at := min(i, run-width)
		row := kernel.Row{A: at, B: at, Out: at}
		if l.Spread {
			row.B = 0
		}
		rows = append(rows, row)
	}
	return rows
}

func (axis *Axis) fits(rows []kernel.Row, most int) bool {
	return len(rows) < fewRows || len(rows)*int(axis.Size) <= most
}

// multiply repeats rows for each further state of the axis.
func (axis *Axis) multiply(rows []kernel.Row) []kernel.Row {
	n, step := len(rows), axis.advance(kernel.Row{}, 1)
	rows = slices.Grow(rows, n*int(axis.Size-1))[:n*int(axis.Size)]
	for j, later := 0, rows[n:]; j < len(later); j++ {
		later[j] = kernel.Row{A: rows[j].A + step.A, B: rows[j].B + step.B, Out: rows[j].Out + step.Out}
	}
	return rows
}

// pad repeats the last row past the end of a list, as far as a tile can reach.
func pad(rows *[]kernel.Row) {
	last := (*rows)[len(*rows)-1]
	*rows = append(*rows, last, last, last)[:len(*rows)]
}

// vectors yields where each listed vector of [kernel.Tiles.Width] cells starts,
// relative to a point of the walk. Some may come twice.
func (s *lists) vectors() iter.Seq[kernel.Row] {
	return func(yield func(kernel.Row) bool) {
		for _, b := range s.Batch {
			for _, c := range s.Columns {
				for _, r := range s.Rows {
					if !yield(kernel.Row{A: b.A + c.A + r.A, B: b.B + c.B + r.B, Out: b.Out + c.Out + r.Out}) {
						return
					}
				}
			}
		}
	}
}
