// Package tree turns an elimination order into a contraction tree, and improves
// trees by what they will cost at run time.
//
// Each leaf is a table. Each inner node multiplies its two children and sums out
// the variables that occur nowhere else.
package tree

import (
	"cmp"
	"slices"
)

// Problem is a product of tables to be summed. Each variable that occurs at all
// occurs in at least two leaves.
type Problem struct {
	Cards  []int
	Leaves []Leaf
	// Output is a leaf that stands for the result: the tree leaves it out, and
	// keeps its variables at the root. It is -1 if the root is one number.
	Output int
	// Maxed, unless nil, marks the variables that are maximised over and not
	// summed. An order has them last, and each has a leaf to itself.
	Maxed []bool
	Budget
}

// Budget says what a plan may spend on speed, and what evidence it can expect.
type Budget struct {
	// Sliced is each variable's expected number of states once evidence is known and
	// propagated, and Observed that number without propagation.
	Sliced, Observed []float64
	// TableCells bounds a table computed at compile time for all evidence, and
	// ConstantCells one that depends on none.
	TableCells, ConstantCells float64
	// CachedCells is the size up to which a constant table is taken to stay in the caches.
	CachedCells float64
	// DotWork bounds the multiply-adds of a node that may be computed sparsely.
	DotWork float64
	// FoldWork bounds the multiply-adds done at compile time.
	FoldWork float64
}

// Leaf describes one table.
type Leaf struct {
	// Vars is in ascending order.
	Vars []int32
	// Rows is how many different values evidence can give the table.
	Rows float64
	// Density is the share of its cells that are not zero.
	Density float64
	// Wanted marks a leaf to which a message must come back down the tree.
	Wanted bool
}

// Tree holds the problem's leaves, in order, and then the inner nodes.
type Tree struct {
	*Problem
	Nodes []Node
	Root  int32
}

// Node is a table in a tree. Left and Right are -1 in a leaf.
type Node struct {
	Leaf
	Left, Right int32
	// Cells is the size of the table, and Work the multiply-adds that compute it.
	Cells, Work float64
	// Max says that the node maximises where others sum.
	Max    bool
	sliced float64
	cost   float64
}

// builder merges tables, knowing how many still hold each variable.
type builder struct {
	*Tree
	holders []int32
}

// FromOrder builds the tree that eliminates variables in the given order.
func FromOrder(p *Problem, order []int) *Tree {
	b := builder{&Tree{Problem: p, Nodes: make([]Node, 0, 2*len(p.Leaves))}, make([]int32, len(p.Cards))}
	position := make([]int, len(p.Cards))
	for i, v := range p.SumsFirst(order) {
		position[v] = i
	}
	buckets := make([][]int32, len(order)+1)
	file := func(n int32) {
		first := len(order)
		for _, v := range b.Nodes[n].Vars {
			first = min(first, position[v])
		}
		buckets[first] = append(buckets[first], n)
	}
	for i, leaf := range p.Leaves {
		b.addLeaf(leaf)
		file(int32(i))
	}
	for i := range order {
		if len(buckets[i]) > 0 {
			file(b.mergeAll(buckets[i]))
		}
	}
	b.Root = b.mergeAll(buckets[len(order)])
	return b.finish()
}

// mergeAll multiplies a bucket's tables, cheapest pair first.
func (b *builder) mergeAll(nodes []int32) int32 {
	const searched = 12
	for len(nodes) > searched {
		slices.SortStableFunc(nodes, func(x, y int32) int {
			return cmp.Or(cmp.Compare(b.Nodes[x].Cells, b.Nodes[y].Cells), slices.Compare(b.Nodes[x].Vars, b.Nodes[y].Vars))
		})
		pairs := len(nodes) / 4
		for i := range pairs {
			nodes[i] = b.merge(nodes[2*i], nodes[2*i+1])
		}
		nodes = slices.Delete(nodes, pairs, 2*pairs)
	}
	for len(nodes) > 1 {
		first, second, least := 0, 0, 0.0
		for i, x := range nodes {
			for j := i + 1; j < len(nodes); j++ {
				if work, _ := b.volume(b.Nodes[x].Vars, b.Nodes[nodes[j]].Vars); second == 0 || work < least {
					first, second, least = i, j, work
				}
			}
		}
		nodes[first] = b.merge(nodes[first], nodes[second])
		nodes = slices.Delete(nodes, second, second+1)
	}
	return nodes[0]
}

func (b *builder) merge(x, y int32) int32 {
	left, right := b.Nodes[x].Vars, b.Nodes[y].Vars
	for _, v := range left {
		if Has(right, v) {
			b.holders[v]--
		}
	}
	vars := slices.DeleteFunc(Union(nil, left, right), func(v int32) bool { return b.holders[v] == 1 })
	b.Nodes = append(b.Nodes, Node{Leaf: Leaf{Vars: vars}, Left: x, Right: y})
	n := &b.Nodes[len(b.Nodes)-1]
	n.Cells, _ = b.volume(vars, nil)
	return int32(len(b.Nodes) - 1)
}

// reroot turns the path to a leaf around, so that the root faces that leaf.
// The variables that cross each edge stay the same.
func (t *Tree) reroot(leaf int32) {
	parents := t.Parents()
	var path []int32
	for n := leaf; n >= 0; n = parents[n] {
		path = append(path, n)
	}
	rest := t.Sibling(path[len(path)-1], path[len(path)-2])
	for i := len(path) - 2; i > 0; i-- {
		n := &t.Nodes[path[i]]
		n.Left, n.Right, n.Vars = t.Sibling(path[i], path[i-1]), rest, slices.Clone(t.Nodes[path[i-1]].Vars)
		rest = path[i]
	}
	t.Root = rest
}

// Sibling returns the parent's other child.
func (t *Tree) Sibling(parent, child int32) int32 {
	return t.Nodes[parent].Left + t.Nodes[parent].Right - child
}

// Parents returns each node's parent, or -1.
func (t *Tree) Parents() []int32 {
	parents := slices.Repeat([]int32{-1}, len(t.Nodes))
	for _, n := range t.Inner(nil) {
		parents[t.Nodes[n].Left], parents[t.Nodes[n].Right] = n, n
	}
	return parents
}

// Inner lists the inner nodes into buf, depth first, children before parents.
func (t *Tree) Inner(buf []int32) []int32 {
	buf = buf[:0]
	for stack := []int32{t.Root}; len(stack) > 0; {
		n := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; t.Nodes[n].Left >= 0 {
			buf, stack = append(buf, n), append(stack, t.Nodes[n].Left, t.Nodes[n].Right)
		}
	}
	slices.Reverse(buf)
	return buf
}

// Order returns all variables, in the order in which the tree sums them out.
func (t *Tree) Order() []int {
	var order []int
	listed := make([]bool, len(t.Cards))
	for _, i := range t.Inner(nil) {
		n := &t.Nodes[i]
		for _, v := range t.Nodes[n.Left].Vars {
			if !Has(n.Vars, v) {
				order, listed[v] = append(order, int(v)), true
			}
		}
	}
	for v := range listed {
		if !listed[v] {
			order = append(order, v)
		}
	}
	return t.SumsFirst(order)
}

// SumsFirst moves the maximised variables to the end of an order.
func (p *Problem) SumsFirst(order []int) []int {
	if p.Maxed == nil {
		return order
	}
	summed := slices.DeleteFunc(slices.Clone(order), func(v int) bool { return p.Maxed[v] })
	return append(summed, slices.DeleteFunc(slices.Clone(order), func(v int) bool { return !p.Maxed[v] })...)
}

// Has reports whether an ascending list holds v.
func Has(vars []int32, v int32) bool {
	_, found := slices.BinarySearch(vars, v)
	return found
}

// Union appends to buf the variables of two ascending lists.
func Union(buf, a, b []int32) []int32 {
	for len(a) > 0 && len(b) > 0 {
		v := min(a[0], b[0])
		if buf = append(buf, v); a[0] == v {
			a = a[1:]
		}
		if b[0] == v {
			b = b[1:]
		}
	}
	return append(append(buf, a...), b...)
}

// unusual is the share of records whose evidence is taken to rule out nothing further. Without
// it, a search would find trees that are very slow for those.
const unusual = 0.15

// volume returns the cells of a table over two lists of variables, whole and sliced.
func (p *Problem) volume(a, b []int32) (cells, sliced float64) {
	cells, sliced, observed := p.volumes(a, b)
	return cells, sliced + float64(unusual*(observed-sliced))
}

// volumes returns the cells of such a table: whole, by [Budget.Sliced] and by [Budget.Observed].
func (p *Problem) volumes(a, b []int32) (cells, sliced, observed float64) {
	cells, sliced, observed = 1, 1, 1
	count := func(v int32) {
		cells, sliced, observed = cells*float64(p.Cards[v]), sliced*p.Sliced[v], observed*p.Observed[v]
	}
	for _, v := range a {
		for ; len(b) > 0 && b[0] <= v; b = b[1:] {
			if b[0] < v {
				count(b[0])
			}
		}
		count(v)
	}
	for _, v := range b {
		count(v)
	}
	return cells, sliced, observed
}
