package compile

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/credence-go/credence/compile/internal/emit"
	"github.com/credence-go/credence/compile/internal/tree"
	"github.com/credence-go/credence/internal/cost"
	"github.com/credence-go/credence/internal/order"
	"github.com/credence-go/credence/internal/plan"
)

// This file plans how a record's evidence is propagated through the network's zeros. Sampled
// records tell how many states that leaves, and which constraints are worth applying. They
// decide only the speed: any schedule is exact for any record.

const (
	// sweeps is how often the schedule passes over the constraints, from the leaves up and down in turn.
	sweeps         = 4
	sampledRecords = 96
	// leastNarrowing is the share of a variable's states that must go for propagation to count on it.
	leastNarrowing = 0.1
	// caution is the share of the gain that is not counted on, since small steps run less efficiently.
	caution = 0.1
	// Propagation must save a share of a plan's cost, or else so many cycles. A small plan is mostly dots, which it does not help.
	leastShareSaved, leastCyclesSaved = 0.25, 1 << 18
)

// domains is what propagation does for a network.
type domains struct {
	*plan.Propagation
	// numbers holds that of each of the network's variables in the propagation.
	numbers []int32
	records [][]int32
	// sizes holds the states that each variable is expected to keep, and observed what evidence alone leaves.
	sizes, observed []float64
}

// findDomains returns nil if propagation rules out too little, or no step is large enough to gain.
func (n *network) findDomains() *domains {
	if len(n.inputs) == 0 || !slices.ContainsFunc(n.factors, func(f factor) bool { return slices.Contains(f.data, 0) }) {
		return nil
	}
	// The order is a greedy one, so that a locked build decides as the one that searched.
	greedy := order.Search(n.moralGraph(), order.Options{Last: n.maxed()})
	parentsFirst, err := n.model.Topological()
	if err != nil || n.volume(convert[int32](greedy.Largest)) < cost.SlicedWork {
		return nil
	}
	d := &domains{numbers: n.inputsFirst(), observed: n.slicedCards()}
	if d.Propagation = n.constraints(d.numbers); len(d.Constraints) == 0 {
		return nil
	}
	var sequence []int32
	for _, v := range parentsFirst {
		if n.local[v] >= 0 {
			sequence = append(sequence, n.local[v])
		}
	}
	d.schedule(sequence)
	random := rand.New(rand.NewPCG(1, 1))
	for range sampledRecords {
		d.records = append(d.records, n.sample(sequence, random))
	}
	if d.measure(); !d.pays(n.problem(false), greedy.Order) {
		return nil
	}
	return d
}

// pays reports whether propagation makes the tree of an order clearly cheaper.
func (d *domains) pays(p *tree.Problem, sequence []int) bool {
	p.CachedCells = tree.Unbounded // only the side that propagates would be charged for its tables
	cycles := func(sizes []float64) float64 {
		p.Sliced = sizes
		t := tree.FromOrder(p, sequence)
		t.Polish()
		return t.Cost()
	}
	_, propagating := d.prune(d.numbers)
	without := cycles(d.observed)
	return without-cycles(d.sizes)-propagating > min(leastShareSaved*without, leastCyclesSaved)
}

// inputsFirst numbers the variables.
func (n *network) inputsFirst() []int32 {
	numbers, next := make([]int32, len(n.cards)), int32(len(n.inputs))
	for v, observable := range members(len(n.cards), n.inputs) {
		if !observable {
			numbers[v], next = next, next+1
		}
	}
	for i, v := range n.inputs {
		numbers[v] = int32(i)
	}
	return numbers
}

// schedule lists the sweeps, given the variables with parents first, and finds the domains without evidence.
func (d *domains) schedule(sequence []int32) {
	place := make([]int, len(sequence))
	for i, v := range sequence {
		place[d.numbers[v]] = i
	}
	slices.SortStableFunc(d.Constraints, func(a, b plan.Constraint) int {
		return cmp.Compare(place[a.Scope[len(a.Scope)-1]], place[b.Scope[len(b.Scope)-1]])
	})
	sweep := convert[int32](upTo(len(d.Constraints)))
	for range sweeps {
		slices.Reverse(sweep)
		d.Schedule = append(d.Schedule, sweep...)
	}
	g := plan.NewPropagator(d.Propagation, nil)
	g.Spans(nil)
	for v := range d.Variables {
		d.Variables[v].Start = g.Domain(int32(v))
	}
}

// sample draws the states of the variables in turn, and returns those that a record observes. A variable
// with no table of its own takes any state, so some records may be impossible.
func (n *network) sample(sequence []int32, random *rand.Rand) []int32 {
	states := make([]int, len(n.cards))
	for _, v := range sequence {
		states[v] = random.IntN(n.cards[v])
		cpd, row := n.model.Vars[n.origin[v]].CPD, 0
		if state, fixed := n.fixedState(v); fixed {
			states[v] = state
		} else if cpd != nil && !cpd.ReadsRecord() {
			for _, parent := range n.locals(cpd.Parents) {
				row = row*n.cards[parent] + states[parent]
			}
			left := random.Float64()
			for state, p := range cpd.P[row*n.cards[v]:][:n.cards[v]] {
				if p > 0 && left >= 0 {
					states[v], left = state, left-p
				}
			}
		}
	}
	record := make([]int32, len(n.inputs))
	for i, v := range n.inputs {
		if record[i] = plan.Missing; random.Float64() < n.observedShare() {
			record[i] = int32(states[v])
		}
	}
	return record
}

// measure sets the sizes.
func (d *domains) measure() {
	g, kept, records := plan.NewPropagator(d.Propagation, nil), make([]float64, len(d.numbers)), make([]float64, len(d.numbers))
	for _, record := range d.records {
		g.Spans(record)
		for v, number := range d.numbers {
			if g.Domain(number) != 0 && (int(number) >= len(record) || record[number] < 0) {
				kept[v], records[v] = kept[v]+float64(g.Span(number).Count), records[v]+1
			}
		}
	}
	d.sizes = slices.Clone(d.observed)
	for v, number := range d.numbers {
		// The share of its states past the first that it keeps if it is not observed.
		card := float64(d.Variables[number].Card)
		if share := (kept[v]/records[v] - 1) / (card - 1); share <= 1-leastNarrowing {
			d.sizes[v] = 1 + float64((d.sizes[v]-1)*(share+float64(caution*(1-share))))
		}
	}
}

// emit lowers a graph, and adds as much of the propagation as its steps need.
func (n *network) emit(ctx context.Context, g *emit.Graph, opt emit.Options) emit.Result {
	d := n.domains
	if d == nil {
		return emit.Plan(ctx, g, opt)
	}
	opt.Slicers = d.slicers(len(n.inputs))
	result := emit.Plan(ctx, g, opt)
	if result.Plan == nil {
		return result
	}
	if sliced := result.Plan.SlicedVariables(); len(sliced) > 0 {
		var cycles float64
		result.Plan.Propagation, cycles = d.prune(sliced)
		result.Cycles += cycles
	}
	return result
}

// slicers returns the number by which a step may slice each variable, or -1.
func (d *domains) slicers(inputs int) []int32 {
	numbers := slices.Clone(d.numbers)
	for v, number := range numbers {
		if int(number) >= inputs && d.sizes[v] == d.observed[v] {
			numbers[v] = -1
		}
	}
	return numbers
}

// prune returns the part of the propagation that narrows the given variables, and its cost.
func (d *domains) prune(wanted []int32) (pruned *plan.Propagation, cycles float64) {
	useful, changes := make([]bool, len(d.Schedule)), make([]int, len(d.Schedule))
	g, narrowed := plan.NewPropagator(d.Propagation, nil), make([][]int32, len(d.Schedule))
	var before []uint64
	for _, record := range d.records {
		g.Observe(record)
		for step, i := range d.Schedule {
			scope := d.Constraints[i].Scope
			before, narrowed[step] = before[:0], narrowed[step][:0]
			for _, v := range scope {
				before = append(before, g.Domain(v))
			}
			if g.Revise(step) {
				changes[step]++
			}
			for j, v := range scope {
				if g.Domain(v) != before[j] {
					narrowed[step] = append(narrowed[step], v)
				}
			}
		}
		matters := members(len(d.Variables), wanted)
		for step, i := range slices.Backward(d.Schedule) {
			if slices.ContainsFunc(narrowed[step], func(v int32) bool { return matters[v] }) {
				useful[step] = true
				for _, v := range d.Constraints[i].Scope {
					matters[v] = true
				}
			}
		}
	}
	pruned, renumbered := &plan.Propagation{Variables: d.Variables}, map[int32]int32{}
	for step, i := range d.Schedule {
		if !useful[step] {
			continue
		}
		if _, known := renumbered[i]; !known {
			renumbered[i], pruned.Constraints = int32(len(pruned.Constraints)), append(pruned.Constraints, d.Constraints[i])
		}
		pruned.Schedule = append(pruned.Schedule, renumbered[i])
		cycles += cost.Revision(len(d.Constraints[i].Boxes), float64(changes[step])/float64(len(d.records)))
	}
	return pruned, cycles + cost.Domains(len(d.Variables))
}
