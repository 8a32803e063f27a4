package cost

import "math"

const (
	stepStart = 240
	// Finding a step's lists for one record.
	slicedStep = 60
	slicedAxis = 15
	// A product of vectors, the load of an operand, and the store of a result.
	vectorTerm   = 0.23
	vectorLoad   = 0.46
	vectorResult = 1.0
	// straddling is the further loads that a vector takes if it lies across two cache lines.
	straddling = 1.4
	// farLoad is added to a load where the rows of a tile take more than panelLines of the first-level cache.
	farLoad, panelLines = 0.05, 600
	// Starting on a column, and looking at a cell of it to see whether it is zero.
	columnStart = 2.1
	zeroTest    = 2.0
	// A cell of a table that is too large for the first-level cache, or for all of them.
	cachedCell = 0.2
	memoryCell = 1.0
	// transferCell is for a cell in the cache of another core, which may be on another chip.
	transferCell = 3.0
	// shortStretch is how many more cells are moved for each stretch of such a table that is read or written.
	shortStretch = 3.0

	// What a step costs on average over its layouts, with the copies that they need.
	roughStep    = 400
	roughTerm    = 0.15
	roughCell    = 0.6
	roughFarCell = 0.5

	// FirstLevelCells is about the cells that stay in the first-level cache.
	FirstLevelCells = 1 << 12
	lastLevelCells  = 1 << 20
	// SecondLevelCells is about the cells that stay in the second-level cache.
	SecondLevelCells = 1 << 17
)

// Run describes the innermost variables of a step, as evidence is expected to leave them.
type Run struct{ stretches, cells, vectors, loads float64 }

// Add counts some stretches of adjacent cells, each of the given length.
func (r *Run) Add(count, length float64) {
	vectors := float64(count * math.Ceil(length/8))
	r.cells, r.vectors, r.loads = r.cells+float64(count*length), r.vectors+vectors, r.loads+vectors
	r.stretches += count
	if length > 2 && length != 4 && int64(length)%8 != 0 {
		r.loads += float64(vectors * straddling)
	}
}

// Step describes a dense step as its kernel sees it: a batch of matrix products
// on runs of adjacent cells. Sizes are those that evidence is expected to leave.
type Step struct {
	Run Run
	// Rows multiplies the sizes of the kept axes that only A has, Columns of those
	// that only B has, and Batch of the rest.
	Rows, Columns, Batch float64
	Terms                float64
	// Spread says that B lacks the run's variables.
	Spread bool
	// Density is the share of B that is not zero.
	Density float64
	// SlicedAxes counts the axes that evidence may hold at one state.
	SlicedAxes int
	// A, B and Out are the cells of each table, before slicing.
	A, B, Out float64
}

// AddAxis counts a variable that is not in the run, by the tables that have it.
func (s *Step) AddAxis(size float64, inA, inB, inOut bool) {
	switch {
	case !inOut:
		s.Terms *= size
	case !inB:
		s.Rows *= size
	case !inA:
		s.Columns *= size
	default:
		s.Batch *= size
	}
}

// Cycles returns the cost of the step.
func (s *Step) Cycles() float64 {
	loadA := s.Run.loads / s.Run.vectors
	rows, batch, loadB, runB := s.Rows, s.Batch*s.Run.vectors, loadA, s.Run.cells
	if s.Spread {
		rows, batch, loadB, runB = s.Rows*s.Run.vectors, s.Batch, 1, 1
	}
	term := vectorTerm + float64(vectorLoad*(loadA/min(s.Columns, 4)+loadB/min(rows, 4)))
	if s.Terms*min(rows, 4)*loadA > panelLines && s.Columns > 4 {
		term += float64(farLoad * loadA)
	}
	if s.Spread && rows >= 8 && s.Terms > 1 {
		term = min(term, float64(s.Density*(vectorTerm+float64(vectorLoad*(loadA+0.25))))+zeroTest/rows)
	}
	result := float64(vectorResult*loadA) + float64(s.Terms*term)
	if rows*s.Columns >= 3 {
		result += columnStart / rows
	}
	cycles := stepStart + float64(max(4, rows*s.Columns*batch)*result)
	if s.SlicedAxes > 0 {
		cycles += slicedStep + float64(slicedAxis*float64(s.SlicedAxes))
	}
	moved := traffic(s.A, s.Run.cells*s.Rows*s.Terms*s.Batch) + traffic(s.Out, s.Run.cells*s.Rows*s.Columns*s.Batch)
	inB := traffic(s.B, runB*s.Columns*s.Terms*s.Batch)
	scatter := 1 + float64(shortStretch*min(0.25, s.Run.stretches/s.Run.cells))
	if s.Spread {
		return cycles + float64(moved*scatter) + float64(inB*(1+shortStretch/8))
	}
	return cycles + float64((moved+inB)*scatter)
}

// Copy returns the cost of rearranging a table, of which evidence leaves some cells, in runs of a length.
func Copy(cells, sliced, run float64) float64 {
	s := Step{Rows: max(1, sliced/run), Columns: 1, Batch: 1, Terms: 1, Spread: true, A: cells, B: 1, Out: cells}
	s.Run.Add(1, run)
	return s.Cycles()
}

// Resident returns the cost of cells that keep their own memory, and so leave the nearest caches between records.
func Resident(cells float64) float64 { return float64(cells * cachedCell) }

// Transfer returns the cost of reading cells that another core wrote.
func Transfer(cells float64) float64 { return float64(cells * transferCell) }

// traffic returns the cost of moving the cells that a step touches, of a table of the given size.
func traffic(size, touched float64) float64 {
	switch {
	case size > lastLevelCells:
		return float64(min(size, touched) * memoryCell)
	case size > FirstLevelCells:
		return float64(min(size, touched) * cachedCell)
	}
	return 0
}

// Rough returns the cost of a dense step whose layout is not yet known, from its
// multiply-adds and the cells of its three tables.
func Rough(work, a, b, out float64) float64 {
	beyond := max(0, a-SecondLevelCells) + max(0, b-SecondLevelCells) + max(0, out-SecondLevelCells)
	return roughStep + float64(work*roughTerm) + float64((a+b+out)*roughCell) + float64(beyond*roughFarCell)
}
