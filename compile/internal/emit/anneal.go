package emit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/credence-go/credence/internal/cost"
)

// The first runs are chosen one step at a time, before it is known which steps are dense.
// For a large plan this file then chooses them together, by annealing. A move gives one
// step a new run, and lets it spread to the steps that share a table with it.

const (
	// leastAnnealedCycles is the cost of the dense steps of a plan that is worth the search.
	leastAnnealedCycles = 1 << 15
	// The search makes a move for so many cycles of that cost, up to these bounds.
	cyclesPerMove, movesPerSite, mostMoves = 4, 1000, 1 << 16
	// heat is the share of a step's cost by which a move may at first make the plan dearer.
	heat = 2
	// mostSpread is the most steps that one move changes.
	mostSpread = 12
)

// site is a dense step during the search.
type site struct {
	t, a, b *tensor
	run     []int32
	cycles  float64
	// tried holds the cost of each run that has been tried.
	tried []layoutChoice
	// links are those of a, b and t.
	links [3]*sharedTable
	moved int
}

// sharedTable is one that dense steps write or read.
type sharedTable struct {
	*tensor
	// writer is nil unless it is a dense step. sites holds that and the readers.
	writer         *site
	readers, sites []*site
	// cycles is the cost of the layouts that the readers need, and sliced the cells that evidence leaves.
	cycles, sliced float64
	priced         int
}

type annealer struct {
	*emitter
	sites  []*site
	random *rand.Rand
	// move numbers the one under way. It changed these sites from those runs, and the costs of these links.
	move    int
	changed []*site
	runs    []layoutChoice
	links   []*sharedTable
	costs   []float64
	ends    [][]int32
}

// annealRuns settles the run and the layout of each dense step, and reports whether that gained anything.
func (e *emitter) annealRuns(ctx context.Context) bool {
	total := 0.0
	for _, step := range e.steps {
		total += step.cycles
	}
	if e.FoldWork == 0 || total < leastAnnealedCycles {
		return false
	}
	a := &annealer{emitter: e, random: rand.New(rand.NewPCG(1, 1))}
	links := a.findSites()
	sum := func() (cycles float64) {
		for _, s := range a.sites {
			cycles += s.cycles
		}
		for _, l := range links {
			cycles += l.cycles
		}
		return cycles
	}
	// A step is tried in proportion to the root of its cost.
	before, weights := sum(), make([]float64, len(a.sites)+1)
	for i, s := range a.sites {
		weights[i+1] = weights[i] + math.Sqrt(s.cycles)
	}
	moves := int(min(total/cyclesPerMove, mostMoves, movesPerSite*float64(len(a.sites))))
	for a.move = 1; a.move <= moves && ctx.Err() == nil; a.move++ {
		i, _ := slices.BinarySearch(weights[1:], a.random.Float64()*weights[len(a.sites)])
		left, chance := max(0, 1-float64(1.1*float64(a.move))/float64(moves)), a.random.Float64()
		s := a.sites[i]
		a.try(s, a.propose(s), s.cycles*heat*left*left*chance*chance*chance)
	}
	if sum() > 0.99*before {
		return false
	}
	for _, s := range a.sites {
		end, _ := a.price(s.links[2])
		s.t.choices = []layoutChoice{{run: s.run, layout: endingIn(s.t.preferredLayout(), end)}}
		s.t.settled = true
	}
	return true
}

func (a *annealer) findSites() (links []*sharedTable) {
	linkOf := make([]*sharedTable, len(a.tensors))
	for i, n := range a.Nodes {
		t := &a.tensors[i]
		if t.choices = nil; !t.dense || n.Kind != Product {
			continue
		}
		s := &site{t: t, a: &a.tensors[n.A], b: &a.tensors[n.B], run: t.run}
		for side, node := range [3]int32{n.A, n.B, int32(i)} {
			if linkOf[node] == nil {
				linkOf[node] = &sharedTable{tensor: &a.tensors[node], sliced: a.slicedVolume(a.tensors[node].vars)}
				links = append(links, linkOf[node])
			}
			l := linkOf[node]
			s.links[side], l.sites = l, append(l.sites, s)
			if side < 2 {
				l.readers = append(l.readers, s)
			} else {
				l.writer = s
			}
		}
		s.cycles, a.sites = a.runCycles(s, s.run), append(a.sites, s)
	}
	for _, l := range links {
		_, l.cycles = a.price(l)
	}
	return links
}

// runCycles returns the cost of a step with some run, without what that asks of its operands.
func (a *annealer) runCycles(s *site, run []int32) float64 {
	for _, c := range s.tried {
		if slices.Equal(c.run, run) {
			return c.cycles
		}
	}
	cycles := a.productCycles(s.t, s.a, s.b, run)
	s.tried = append(s.tried, layoutChoice{run: run, cycles: cycles})
	return cycles
}

// price returns what a table's first layout ends in, and the cost of the others that its readers need.
func (a *annealer) price(l *sharedTable) (end []int32, cycles float64) {
	switch {
	case l.writer != nil:
		end = endWithin(l.writer.run, l.vars)
	case l.dense:
		end = l.blocks[0].layout
	}
	for _, s := range l.readers {
		if len(s.run) > len(end) && endsIn(s.run, end) && len(endWithin(s.run, l.vars)) == len(s.run) {
			end = s.run
		}
	}
	a.ends = append(a.ends[:0], end)
	for _, s := range l.readers {
		if disjoint(s.run, l.vars) || slices.ContainsFunc(a.ends, func(end []int32) bool { return endsIn(end, s.run) }) {
			continue
		}
		repeats := 1.0
		for _, v := range s.run {
			if !slices.Contains(l.vars, v) {
				repeats *= float64(a.cards[v])
			}
		}
		if repeats == 1 {
			a.ends = append(a.ends, s.run)
		}
		switch cells := float64(l.cells * repeats); {
		case l.dense:
			cycles += cost.Copy(cells, l.sliced*repeats, a.volume(commonSuffix(end, s.run)))
		case l.table == nil:
			cycles += a.fillCycles(l.tensor, cells)
		case len(l.table.rows) == 0:
			cycles += float64((cells - l.cells) / 2)
		default:
			cycles += float64(cells / 2)
		}
	}
	return end, cycles
}

// lowerAgain discards what lowering made, and repeats it with the settled runs.
func (e *emitter) lowerAgain() {
	e.circuit, e.blocks, e.steps, e.columns, e.one = circuit{}, nil, nil, nil, nil
	e.circuit.init()
	for i := range e.tensors {
		t := &e.tensors[i]
		t.refs, t.blocks, t.dense = nil, nil, false
	}
	for i := range e.Nodes {
		switch n, t := &e.Nodes[i], &e.tensors[i]; {
		case !t.needed || t.table != nil:
		case t.settled:
			e.contract(t, &e.tensors[n.A], &e.tensors[n.B], t.choices[0], n.Max)
		case n.Kind == Product:
			e.expand(n, t, math.Inf(1))
		default:
			e.lower(n, t)
		}
	}
}
