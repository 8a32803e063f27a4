package compile

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/credence-go/credence/internal/plan"
)

// One constraint leaves each variable the states from the first to the last that some positive cell has.
// Coarser domains may leave more, but never fewer.
func TestAConstraintKeepsEveryPossibleState(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 7))
	for round := range 300 {
		n, scope := new(network), convert[int32](r.Perm(1+r.IntN(4)))
		for range scope {
			n.cards = append(n.cards, 2+r.IntN([]int{4, 12, 4, 200 / len(scope) / len(scope)}[round%4]))
		}
		data := make([]float64, int(n.volume(scope)))
		for range min(len(data)-1, 1+r.IntN(40)) {
			data[r.IntN(len(data))] = 0.5
		}
		n.factors = []factor{{scope, data}}
		propagation, record := n.constraints(convert[int32](upTo(len(scope)))), slices.Repeat([]int32{plan.Missing}, len(scope))
		propagation.Schedule = []int32{0}
		observed := r.IntN(len(scope))
		record[observed] = int32(r.IntN(n.cards[observed]+1) - 1)

		possible := make([][]int32, len(scope))
		for cell, x := range data {
			states := make([]int32, len(scope))
			for _, v := range slices.Backward(scope) {
				states[v], cell = int32(cell%n.cards[v]), cell/n.cards[v]
			}
			for v := 0; v < len(scope) && x > 0 && (record[observed] < 0 || record[observed] == states[observed]); v++ {
				possible[v] = append(possible[v], states[v])
			}
		}
		coarse := slices.ContainsFunc(propagation.Variables, func(v plan.Variable) bool { return v.Shift > 0 })
		for v, got := range plan.NewPropagator(propagation, scope).Spans(record) {
			first, end := got.First, got.First+got.Count
			if first < 0 || first >= end || int(end) > n.cards[v] {
				t.Fatalf("round %d: span %v of %d states", round, got, n.cards[v])
			}
			if len(possible[v]) == 0 {
				continue
			}
			least, most := slices.Min(possible[v]), slices.Max(possible[v])
			if first > least || end <= most || !coarse && (first != least || end != most+1) {
				t.Fatalf("round %d: span %v, and states %d to %d are possible", round, got, least, most)
			}
		}
	}
}
