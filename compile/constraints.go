package compile

import (
	"cmp"
	"slices"

	"github.com/credence-go/credence/internal/plan"
)

// This file writes the zeros of a network's factors as the constraints of a [plan.Propagation].

const (
	// A domain has at most widestDomain bits, and is made coarser for a factor only if it has more than coarsestDomain.
	widestDomain, coarsestDomain = 32, 4
	// mostBoxes is the most that a constraint may take.
	mostBoxes = 1 << 11
)

// constraints returns a propagation with no schedule, whose variables are numbered as given.
func (n *network) constraints(numbers []int32) *plan.Propagation {
	g := &plan.Propagation{Variables: make([]plan.Variable, len(n.cards))}
	for v, card := range n.cards {
		variable := &g.Variables[numbers[v]]
		for variable.Card = int32(card); variable.Width() > widestDomain; {
			variable.Shift++
		}
	}
	var tables [][]float64
	for _, f := range n.factors {
		if len(f.scope) == 0 || !slices.Contains(f.data, 0) {
			continue
		}
		scope := make([]int32, len(f.scope))
		for i, v := range f.scope {
			scope[i] = numbers[v]
		}
		if coarsen(g.Variables, scope) {
			g.Constraints, tables = append(g.Constraints, plan.Constraint{Scope: scope}), append(tables, f.data)
		}
	}
	for i, data := range tables {
		g.Constraints[i].Boxes = boxesOf(g.Variables, g.Constraints[i].Scope, data)
	}
	g.Constraints = slices.DeleteFunc(g.Constraints, func(c plan.Constraint) bool { return len(c.Boxes) > mostBoxes })
	for i := range g.Variables {
		g.Variables[i].Start = 1<<g.Variables[i].Width() - 1
	}
	return g
}

// coarsen makes some domains fit one word, and reports whether it could.
func coarsen(variables []plan.Variable, scope []int32) bool {
	total := func(most int) (bits int) {
		for _, v := range scope {
			bits += min(variables[v].Width(), most) + 1
		}
		return bits
	}
	if total(coarsestDomain) > plan.BoxBits {
		return false
	}
	for total(widestDomain) > plan.BoxBits {
		widest := slices.MaxFunc(scope, func(v, w int32) int { return cmp.Compare(variables[v].Width(), variables[w].Width()) })
		variables[widest].Shift++
	}
	return true
}

// boxesOf covers the cells of a row-major table that are not zero.
func boxesOf(variables []plan.Variable, scope []int32, data []float64) (boxes []uint64) {
	offsets := make([]int, len(scope)+1)
	for i, v := range scope {
		offsets[i+1] = offsets[i] + variables[v].Width() + 1
	}
	last := len(scope) - 1
	bit := func(axis, state int) uint64 { return 1 << (offsets[axis] + state>>variables[scope[axis]].Shift) }
	for row, card := 0, int(variables[scope[last]].Card); row*card < len(data); row++ {
		var box uint64
		for state, x := range data[row*card:][:card] {
			if x > 0 {
				box |= bit(last, state)
			}
		}
		if box == 0 {
			continue
		}
		for axis, rest := last-1, row; axis >= 0; axis-- {
			states := int(variables[scope[axis]].Card)
			box, rest = box|bit(axis, rest%states), rest/states
		}
		boxes = append(boxes, box)
	}
	for axis := last; axis >= 0; axis-- {
		boxes = mergeBoxes(boxes, 1<<offsets[axis+1]-1<<offsets[axis])
	}
	return slices.Clone(boxes)
}

// mergeBoxes joins those that differ only in the given bits, which are one domain.
func mergeBoxes(boxes []uint64, domain uint64) []uint64 {
	slices.SortFunc(boxes, func(a, b uint64) int { return cmp.Compare(a&^domain, b&^domain) })
	merged := boxes[:0]
	for _, box := range boxes {
		if last := len(merged) - 1; last >= 0 && (merged[last]^box)&^domain == 0 {
			merged[last] |= box
		} else {
			merged = append(merged, box)
		}
	}
	return merged
}
