package compile

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/credence-go/credence/compile/internal/tree"
	"github.com/credence-go/credence/internal/order"
	"github.com/credence-go/credence/internal/plan"
)

// moralGraph joins the variables of each factor, and of each table asked for.
func (n *network) moralGraph() order.Graph {
	g := order.Graph{Cards: n.cards}
	add := func(vars []int32) {
		scope := make([]int, len(vars))
		for i, v := range vars {
			scope[i] = int(v)
		}
		g.Scopes = append(g.Scopes, scope)
	}
	for _, f := range n.factors {
		add(f.scope)
	}
	for _, table := range slices.Concat(n.tables, n.inputFactors) {
		add(table)
	}
	return g
}

// triangulate finds the order whose cliques have the fewest cells.
func (n *network) triangulate(opt Options) order.Result {
	// cellsPerEffort is about the cells that run in the time of a default search.
	const cellsPerEffort = 2e9
	g, o := n.moralGraph(), order.Options{Heuristic: opt.Heuristic, Effort: opt.Effort, Last: n.maxed(), Context: opt.Context}
	if opt.Once {
		greedy := order.Search(g, order.Options{Heuristic: opt.Heuristic, Last: o.Last})
		if o.Effort *= min(1, greedy.Cells/cellsPerEffort); o.Effort < 1e-3 {
			return greedy
		}
	}
	return order.Search(g, o)
}

// candidate is an order, and what its tree is expected to cost.
type candidate struct {
	order  []int
	cycles float64
}

// search starts from the best triangulation, and returns the orders that look
// cheapest to run, the best first, with the best triangulation seen.
func (n *network) search(p *tree.Problem, best order.Result, opt Options) ([]candidate, order.Result) {
	if opt.Once || opt.Heuristic != order.Auto {
		return []candidate{{order: best.Order}}, best
	}
	var found []candidate
	consider := func(sequence []int) candidate {
		t := tree.FromOrder(p, sequence)
		t.Polish()
		found = append(found, candidate{sequence, t.Cost()})
		return found[len(found)-1]
	}
	byCycles := func(a, b candidate) int { return cmp.Compare(a.cycles, b.cycles) }
	g, start := n.moralGraph(), consider(best.Order)
	if last := n.wholeTable(p); last != nil {
		consider(order.Search(g, order.Options{Effort: opt.Effort / 4, Last: last, Context: opt.Context}).Order)
		start = slices.MinFunc(found, byCycles)
	}
	// Search in proportion to what could be saved, in all and at each leaf, up to a
	// fixed number of rotations. A search that takes few of them is repeated.
	const mostRotations, dearLeaf, leastSweeps, mostRepeats = 3e6, 400, 20, 3
	leaves := float64(len(p.Leaves))
	rotations := mostRotations * min(1, start.cycles/leaves/dearLeaf)
	sweeps := int(opt.Effort * min(rotations/leaves, start.cycles/2, 20_000))
	if sweeps < leastSweeps {
		return []candidate{start}, best
	}
	seed := uint64(0)
	for range max(1, min(mostRepeats, int(opt.Effort*mostRotations/leaves)/sweeps/mostRepeats)) {
		chosen := start
		for _, heat := range []float64{4, 1.5, 0.6, 0.2} {
			if opt.Context.Err() != nil {
				return found, best
			}
			t := tree.FromOrder(p, chosen.order)
			t.Anneal(opt.Context, sweeps, heat, seed)
			chosen = slices.MinFunc([]candidate{chosen, consider(t.Order())}, byCycles)
			seed++
		}
	}
	slices.SortStableFunc(found, byCycles)
	if measured := order.Measure(g, found[0].order); measured.Cells < best.Cells {
		best = measured
	}
	return slices.CompactFunc(found, func(a, b candidate) bool { return a.cycles == b.cycles }), best
}

// lowerBest lowers the first few candidates, and returns the fastest plan. A tree's cost
// can be a fifth off, since it knows nothing of layouts and packs.
func (g guard) lowerBest(p *tree.Problem, candidates []candidate, opt Options, report *Report) (best *plan.Plan, err error) {
	// Lowering takes time in proportion to a plan's memory, so that is what is bounded.
	const closeEnough, fewCycles, mostBytes = 1.2, 200, 32 << 20
	if best, err = g.lowerOrder(p, candidates[0].order, opt, report); err != nil || report.cycles < fewCycles {
		return best, err
	}
	for i, c := range candidates[1:] {
		if opt.Context.Err() != nil || c.cycles > closeEnough*candidates[0].cycles || float64(i+2)*float64(report.Memory) > opt.Effort*mostBytes {
			break
		}
		other := *report
		if next, err := g.lowerOrder(p, c.order, opt, &other); err == nil && other.cycles < report.cycles {
			best, *report = next, other
		}
	}
	return best, opt.Context.Err()
}

func (g guard) lowerOrder(p *tree.Problem, sequence []int, opt Options, report *Report) (*plan.Plan, error) {
	t := tree.FromOrder(p, sequence)
	t.Polish()
	report.Order.Names = g.namesOf(sequence)
	return g.lower(t, opt, report)
}

// wholeTable marks the inputs and targets, if one table over them all is small
// enough to keep. Eliminating them last then leaves nothing for run time.
func (n *network) wholeTable(p *tree.Problem) []bool {
	if len(n.tables) > 1 || len(n.best)+len(n.inputFactors) > 0 {
		return nil
	}
	cells := n.volume(n.tables[0])
	for _, v := range n.inputs {
		cells *= float64(n.cards[v] + 1)
	}
	if cells > p.TableCells {
		return nil
	}
	return members(len(n.cards), slices.Concat(n.inputs, n.tables[0]))
}

// structure digests the names, sizes and scopes that an order is chosen for.
// Lock files store it, so what goes into it must not change.
func (n *network) structure() string {
	var b []byte
	for v, name := range n.names {
		b = append(binary.AppendUvarint(b, uint64(len(name))), name...)
		b = binary.AppendUvarint(b, uint64(n.cards[v]))
	}
	scopes := make([][]int32, len(n.factors))
	for i, f := range n.factors {
		scopes[i] = f.scope
	}
	for _, lists := range [][][]int32{scopes, n.tables, {n.inputs}, n.inputFactors, {n.best}} {
		sets := make([][]int32, len(lists))
		for i, list := range lists {
			sets[i] = ascending(list)
		}
		slices.SortFunc(sets, slices.Compare)
		for _, set := range slices.CompactFunc(sets, slices.Equal) {
			b = binary.AppendUvarint(b, uint64(len(set))+1)
			for _, v := range set {
				b = binary.AppendUvarint(b, uint64(v))
			}
		}
		b = append(b, 0)
	}
	digest := sha256.Sum256(b)
	return hex.EncodeToString(digest[:16])
}

// unlock returns a locked order as variables, or nil if it is not for this network.
func (n *network) unlock(locked order.Named, structure string) []int {
	if locked.Structure != structure || len(locked.Names) != len(n.names) {
		return nil
	}
	unseen := make(map[string]int, len(n.names))
	for v, name := range n.names {
		unseen[name] = v
	}
	sequence := make([]int, len(locked.Names))
	for i, name := range locked.Names {
		v, ok := unseen[name]
		if !ok {
			return nil
		}
		sequence[i] = v
		delete(unseen, name)
	}
	return sequence
}
