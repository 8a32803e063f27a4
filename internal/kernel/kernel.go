// Package kernel holds the inner loops of inference.
//
// Each kernel exists in portable Go, which defines it, and in generated amd64
// assembly that gives the same bits: both add in the same order and neither
// fuses a multiplication with an addition. Build with the purego tag to use
// only the portable code.
//
// Kernels do not check the bounds of their instructions. Package plan does
// that once, before any runs.
package kernel

//go:generate go run -C gen . -out ../kernels_amd64.s -pkg kernel -table ../contractions_amd64.go

const (
	// Lanes is how many records [RunLanes] evaluates at once.
	Lanes = 8
	// MaxTerms is the longest sum in a dot stream.
	MaxTerms = 8
	// PickChunk is the multiple to which a pick may round up the cells it copies.
	PickChunk = 4
)

// Job is three instruction streams, run in this order, and their memory. A slot
// is written as its index times 8. The assembly depends on the field order.
type Job struct {
	// Picks copies the table rows that the evidence selects. Each is: the number
	// of inputs, the number of cells, the first slot, the table's first cell; then
	// for each input its index, its stride and its number of states. Row 0 of an
	// input is for state -1, which means missing.
	Picks []uint32
	// Dots computes sums of products, in groups. A group is: its kind and its
	// count; then for each sum the slot of the result and two slots for each term.
	// The kind is the number of terms less 1, plus MaxTerms for a group that keeps
	// the largest term in place of the sum.
	Dots []uint32
	// Ratios writes out tables divided by their totals. Each is: the number of
	// cells, then their slots.
	Ratios  []uint32
	Tables  []float64
	Scratch []float64
	// Packs, unless empty, does the work of Dots for one record. It needs [CanPack].
	Packs []uint32
	// Strips does likewise, and needs [CanStrip].
	Strips []uint32
}
