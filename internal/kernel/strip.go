package kernel

// A strip computes dots of equal length whose results are adjacent, one in each lane of
// a vector. It is what a processor that has AVX2 runs in place of a pack: there a
// permutation costs as much as the loads that it saves, so operands are read as they lie.
//
// The stream is in groups, as that of dots is. A kind is the index of a form in [StripForms]
// times [MaxTerms], plus the number of terms less 1. Each strip is: its first result, and for
// each term the slots of one operand and then of the other. A dot is thus a strip of one lane.

// Pattern says where the lanes of a strip find one operand.
type Pattern uint8

// The patterns.
const (
	Same     Pattern = iota // one slot serves every lane
	Adjacent                // the slots follow one another, and the first is named
	Apart                   // the slot of each lane is named
)

// StripForm is what the strips of one loop of the kernel have in common.
type StripForm struct {
	Lanes    int
	Operands [2]Pattern
	// Largest keeps the largest term in place of the sum.
	Largest bool
}

// MostStripLanes is the most lanes of any form.
const MostStripLanes = 4

// StripForms lists the forms. With more, changing loops takes as long as they save.
var StripForms = [...]StripForm{
	{1, [2]Pattern{Same, Same}, false}, {1, [2]Pattern{Same, Same}, true},
	{2, [2]Pattern{Same, Adjacent}, false}, {2, [2]Pattern{Adjacent, Adjacent}, false},
	{2, [2]Pattern{Same, Apart}, false}, {2, [2]Pattern{Apart, Adjacent}, false},
	{4, [2]Pattern{Same, Adjacent}, false}, {4, [2]Pattern{Adjacent, Adjacent}, false},
}

// Slots returns how many slots name an operand.
func (f *StripForm) Slots(operand int) int {
	if f.Operands[operand] == Apart {
		return f.Lanes
	}
	return 1
}

// Cursor is a place in a stream of strips: a word, the kind of its group, and how many strips
// of that are left. The zero Cursor is the start. The assembly depends on the field order.
type Cursor struct{ Word, Kind, Left int }

// Form returns that of the strip at the cursor, and its terms.
func (c *Cursor) Form() (form *StripForm, terms int) {
	return &StripForms[c.Kind/MaxTerms], 1 + c.Kind%MaxTerms
}
