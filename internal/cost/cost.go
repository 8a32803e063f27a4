// Package cost is the one model of how long the parts of a plan take. The search
// for a tree, the choice of steps and layouts, and the machine that binds a plan
// all ask it.
//
// Costs are in cycles of an AMD EPYC with AVX-512. Those of a dense step began as
// a least-squares fit to the times of thousands of steps, and all were then adjusted by
// the times of whole plans. They are rough, and only rank alternatives.
package cost

const (
	// SmallWork is the multiply-adds below which a dense step cannot pay.
	SmallWork = 48
	// SlicedWork is the multiply-adds below which slicing costs more than it saves.
	SlicedWork = 2048

	// PackStream is what a stream of packs waits for stores that are not whole lines.
	PackStream = 20.0

	// Strips run where there is no AVX-512, so their costs are those of an EPYC with AVX2, whose loads set the pace.
	stripSlot = 0.85
	stripSum  = 1.5
	// wideStrip is the factor for four lanes, where a vector is loaded in halves.
	wideStrip = 1.6
	// Starting on strips of another kind costs a few jumps, which are no longer foreseen in a plan of foreseenGroups.
	stripLoop, missedJumps, foreseenGroups = 8, 20, 1000

	// A dot on its own.
	dotTerm = 1.15
	dotSum  = 0.6
	// A pack of dots waits for its permutations or for its loads.
	packTerm = 2.3
	packLine = 0.95
	packSum  = 1.7
	// A dot with a usual share of a pack.
	packedTerm = 0.6
	packedSum  = 0.7
	// Each record's share, in a batch that runs side by side, of a dot's term and a picked cell.
	laneTerm     = 0.14
	lanePickCell = 0.5
	// laneShare fits the sum of such costs to the times of whole batches, against those of single records.
	laneShare = 0.68

	// Dots are read anew for each record. They cost farDots times as much in a plan
	// of farWork multiply-adds, which does not stay in the second-level cache.
	farDots  = 3.0
	nearWork = 1 << 17
	farWork  = 1 << 22

	// A propagation gathers the domains for a constraint, tries its boxes and writes the domains back.
	revisionStart, revisionBox, revisionEnd = 10, 1.2, 15
	domainVariable                          = 2

	pickStep = 6
	pickCell = 0.3
	// coldCell is what a cell costs more where a plan's tables leave the first-level cache.
	coldCell = 0.2
	// tableCell charges a table for the cache that it takes.
	tableCell = 1.0 / 4000
	// foldTerm charges work done once, at compile time.
	foldTerm = 1e-6
)

// Dots returns the cost of sums that are not yet placed in packs.
func Dots(terms, sums float64) float64 { return float64(terms*packedTerm) + float64(sums*packedSum) }

// Distance returns the factor by which [Dots] understates the cost in a plan of
// the given multiply-adds.
func Distance(work float64) float64 {
	return 1 + float64((farDots-1)*min(1, max(0, work-nearWork)/farWork))
}

// Dot returns the cost of one sum, run on its own.
func Dot(terms int) float64 { return float64(float64(terms)*dotTerm) + dotSum }

// Pack returns the cost of one pack of sums, which loads so many lines.
func Pack(terms, lines int) float64 {
	return max(float64(float64(terms)*packTerm), float64(float64(lines)*packLine)) + packSum
}

// Strip returns the cost of one strip of sums, each of whose terms names so many slots.
func Strip(terms, slots, lanes int) float64 {
	cycles := float64(float64(terms*slots)*stripSlot) + stripSum
	if lanes > 2 {
		return float64(cycles * wideStrip)
	}
	return cycles
}

// StripLoop returns the cost of one more group of strips, in a plan that has so many.
func StripLoop(groups int) float64 {
	return stripLoop + float64(missedJumps*min(1, float64(groups)/foreseenGroups))
}

// Lanes returns one record's share of sums that a batch runs side by side.
func Lanes(terms, sums float64) float64 { return float64((terms + sums) * laneTerm) }

// SideBySide returns one record's share of a batch, given that of its steps. The
// cost doubles where eight copies of the scratch memory leave the second-level cache.
func SideBySide(steps, pickedCells, slots float64) float64 {
	return float64(laneShare * (steps + float64(pickedCells*lanePickCell)) * (1 + min(1, 4*slots/SecondLevelCells)))
}

// Pick returns the cost of copying one of the rows of a table.
func Pick(rows, cells float64) float64 {
	return pickStep + float64(cells*(pickCell+float64(rows*tableCell)))
}

// ColdPick is [Pick] for one of many tables.
func ColdPick(rows, cells float64) float64 { return Pick(rows, cells) + float64(cells*coldCell) }

// Revision returns the cost of applying a constraint, whose boxes a share of records look at.
func Revision(boxes int, share float64) float64 {
	return revisionStart + float64(share*(revisionEnd+float64(float64(boxes)*revisionBox)))
}

// Domains returns what a propagation costs besides its constraints.
func Domains(variables int) float64 { return float64(float64(variables) * domainVariable) }

// Fold returns the charge for multiply-adds that are done at compile time.
func Fold(work float64) float64 { return float64(work * foldTerm) }
