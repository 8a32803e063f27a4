package tree

import (
	"math"
	"slices"

	"github.com/credence-go/credence/internal/cost"
)

// Unbounded is the [Leaf.Rows] of a table that can never be tabulated.
const Unbounded = 1e30

// tabulated reports whether a node can be looked up in place of being computed.
func (p *Problem) tabulated(n *Node) bool {
	return n.Rows*n.Cells <= p.TableCells || n.Rows == 1 && n.Cells <= p.ConstantCells
}

// lookUp is the cost of reading a node that is tabulated.
func (p *Problem) lookUp(n *Node) float64 {
	if !p.tabulated(n) {
		return 0
	}
	if n.Rows == 1 {
		return p.keepConstant(n)
	}
	if p.Output < 0 { // the pass down has tables of its own
		return cost.ColdPick(n.Rows, n.Cells)
	}
	return cost.Pick(n.Rows, n.Cells)
}

// keepConstant charges a large constant table for the cells that propagation is expected to skip.
// Those differ from record to record, so the whole table has to stay in the caches.
func (p *Problem) keepConstant(n *Node) float64 {
	if n.Cells <= p.CachedCells {
		return 0
	}
	_, sliced, observed := p.volumes(n.Vars, nil)
	return cost.Resident(observed - sliced)
}

// price derives everything in n, but its variables, from its children.
func (p *Problem) price(n, left, right *Node) {
	n.Cells, n.sliced = p.volume(n.Vars, nil)
	var sliced float64
	n.Work, sliced = p.volume(left.Vars, right.Vars)
	terms := n.Work * left.Density * right.Density
	n.Rows, n.Wanted = min(left.Rows*right.Rows, Unbounded), left.Wanted || right.Wanted
	n.Density = min(1, max(terms, 1)/n.Cells)
	if p.Maxed != nil && !p.maximise(n, left, right) {
		n.cost = math.Inf(1)
		return
	}

	dense := cost.Rough(sliced, left.sliced, right.sliced, n.sliced)
	step := func(result *Node) float64 { return p.step(dense, n.Work, terms, result.Cells*result.Density) }
	computed := !p.tabulated(n)
	if n.cost = cost.Fold(n.Rows * n.Work); computed {
		n.cost = step(n)
	}
	for _, pair := range [2][2]*Node{{left, right}, {right, left}} {
		child, sibling := pair[0], pair[1]
		if child.Wanted {
			n.cost += step(child)
		}
		if computed || sibling.Wanted {
			n.cost += p.lookUp(child)
		}
	}
}

// step returns the cost of a product as a dense step or as dots, whichever is less.
func (p *Problem) step(dense, work, terms, sums float64) float64 {
	if work > p.DotWork {
		return dense
	}
	return min(dense, cost.Dots(terms, sums))
}

// DownCycles estimates the message from a node to one of its children.
func (t *Tree) DownCycles(parent, child int32) float64 {
	n, to, sibling := &t.Nodes[parent], &t.Nodes[child], &t.Nodes[t.Sibling(parent, child)]
	_, sliced := t.volume(to.Vars, sibling.Vars)
	dense := cost.Rough(sliced, to.sliced, sibling.sliced, n.sliced)
	return t.step(dense, n.Work, n.Work*to.Density*sibling.Density, to.Cells*to.Density)
}

// ReadCycles estimates a table of the given cells, from the two messages on the edge above a node.
func (t *Tree) ReadCycles(node int32, cells float64) float64 {
	n := &t.Nodes[node]
	return t.step(cost.Rough(n.sliced, n.sliced, n.sliced, cells), n.Cells, n.Cells*n.Density, cells)
}

// maximise marks a node that removes a maximised variable. It reports false if
// that would come before a sum which depends on the variable.
func (p *Problem) maximise(n, left, right *Node) bool {
	n.Max = slices.ContainsFunc(left.Vars, func(v int32) bool { return p.Maxed[v] && !Has(n.Vars, v) })
	if !n.Max {
		return true
	}
	// Which state was largest is found from the operands, so they must exist at run time.
	n.Rows = Unbounded
	summed := func(v int32) bool { return !p.Maxed[v] }
	return !slices.ContainsFunc(left.Vars, summed) && !slices.ContainsFunc(right.Vars, summed)
}

func (t *Tree) refresh() {
	for _, i := range t.Inner(nil) {
		n := &t.Nodes[i]
		t.price(n, &t.Nodes[n.Left], &t.Nodes[n.Right])
	}
}

// Cost estimates the cycles that one record takes.
func (t *Tree) Cost() float64 {
	cycles := t.lookUp(&t.Nodes[t.Root])
	for _, i := range t.Inner(nil) {
		cycles += t.Nodes[i].cost
	}
	return cycles
}
