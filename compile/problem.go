package compile

import (
	"slices"

	"github.com/credence-go/credence/compile/internal/tree"
	"github.com/credence-go/credence/internal/cost"
)

// problem describes the network to the tree builder. Its leaves are the factors,
// then the evidence on each input, the input factors, and tables of ones: one for each table asked
// for that no evidence leaf stands for, one for each other variable that is
// maximised over, and one for each variable that only one other leaf holds.
func (n *network) problem(once bool) *tree.Problem {
	p := &tree.Problem{Cards: n.cards, Output: -1, Budget: tree.Budget{Observed: n.slicedCards(), CachedCells: cost.FirstLevelCells, DotWork: cost.SmallWork}}
	if !once {
		// All tables together should stay about the size of a second-level cache.
		p.TableCells, p.ConstantCells = min(max(256, 1<<20/float64(len(n.inputs)+1)), 1<<17), 1<<21
		p.DotWork, p.FoldWork = 1<<20, 4e9
	}
	if p.Sliced = p.Observed; n.domains != nil {
		p.Sliced = n.domains.sizes
	}
	for _, f := range n.factors {
		positive := 0
		for _, x := range f.data {
			if x > 0 {
				positive++
			}
		}
		p.Leaves = append(p.Leaves, tree.Leaf{Vars: ascending(f.scope), Rows: 1, Density: float64(positive) / float64(len(f.data))})
	}
	for _, v := range n.inputs {
		p.Leaves = append(p.Leaves, tree.Leaf{Vars: n.varying([]int32{v}), Rows: float64(n.cards[v] + 1), Density: 1})
	}
	for _, scope := range n.inputFactors {
		p.Leaves = append(p.Leaves, tree.Leaf{Vars: ascending(scope), Rows: tree.Unbounded, Density: 1})
	}
	addOnes := func(vars ...int32) int {
		p.Leaves = append(p.Leaves, tree.Leaf{Vars: ascending(vars), Rows: 1, Density: 1})
		return len(p.Leaves) - 1
	}
	n.tableLeaves = make([]int32, len(n.tables))
	if len(n.tables) == 1 {
		p.Output = addOnes(n.tables[0]...)
	} else {
		evidenceLeaf := make(map[int32]int, len(n.inputs))
		for i, v := range n.inputs {
			evidenceLeaf[v] = len(n.factors) + i
		}
		for i, table := range n.tables {
			leaf, found := 0, false
			if len(table) == 1 {
				leaf, found = evidenceLeaf[table[0]]
			}
			if !found {
				leaf = addOnes(table...)
			}
			n.tableLeaves[i], p.Leaves[leaf].Wanted = int32(leaf), true
		}
	}
	if p.Maxed = n.maxed(); p.Maxed != nil {
		observable := members(len(n.cards), n.inputs)
		for _, v := range n.varying(slices.Clone(n.best)) {
			if !observable[v] {
				addOnes(v)
			}
		}
	}
	holders := make([]int, len(n.cards))
	for _, leaf := range p.Leaves {
		for _, v := range leaf.Vars {
			holders[v]++
		}
	}
	for v, count := range holders {
		if count == 1 {
			addOnes(int32(v))
		}
	}
	if len(p.Leaves) == 1 {
		addOnes()
	}
	return p
}

// shareTables shrinks a plan's allowance, so that all of a program's plans together
// tabulate no more than a few would.
func shareTables(b *tree.Budget, plans int) {
	const few, leastCells = 8, 32
	if plans > few && b.TableCells > 0 {
		share := few / float64(plans)
		b.TableCells, b.ConstantCells = max(leastCells, b.TableCells*share), max(leastCells, b.ConstantCells*share)
	}
}

// maxed marks the variables that must outlast every sum, or is nil if none is maximised over.
func (n *network) maxed() []bool {
	if len(n.best) == 0 {
		return nil
	}
	return members(len(n.cards), slices.Concat(n.best, n.tables[0]))
}

// observedShare guesses how many of the inputs a record observes. Where most
// variables can be observed, that is few of them.
func (n *network) observedShare() float64 {
	if 2*len(n.inputs) > len(n.cards) {
		return 0.2
	}
	return 0.7
}

// slicedCards returns how many states evidence is expected to leave of each variable.
func (n *network) slicedCards() []float64 {
	observed, sliced := n.observedShare(), make([]float64, len(n.cards))
	for v, card := range n.cards {
		sliced[v] = float64(card)
	}
	for _, v := range n.inputs {
		sliced[v] -= float64(observed * (sliced[v] - 1))
	}
	return sliced
}

func (n *network) volume(vars []int32) float64 {
	cells := 1.0
	for _, v := range vars {
		cells *= float64(n.cards[v])
	}
	return cells
}

func ascending(vars []int32) []int32 {
	vars = slices.Clone(vars)
	slices.Sort(vars)
	return vars
}
