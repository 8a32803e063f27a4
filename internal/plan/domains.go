package plan

import (
	"math/bits"
	"slices"
)

// Evidence and the zeros of a model rule out many states of the variables that are not
// observed. A dense step that skips those changes no bit of an output: a cell that
// leads to one loses only terms that are zero, and any other is in the end multiplied by zero.

// Propagation finds such states for one record, by arc consistency.
//
// Its variables are the plan's inputs and then some hidden ones. A variable's domain has a
// bit for each 2^Shift neighbouring states, which is clear if all are impossible.
type Propagation struct {
	Variables   []Variable
	Constraints []Constraint
	// Schedule lists the constraints to apply, in order.
	Schedule []int32
}

// Variable is one of a [Propagation]. Start is its domain if nothing is observed.
type Variable struct {
	Card, Shift int32
	Start       uint64
}

// Width returns the bits of the variable's domain.
func (v Variable) Width() int { return int((v.Card-1)>>v.Shift) + 1 }

// Constraint covers the cells of a table that are not zero.
type Constraint struct {
	Scope []int32
	// Boxes are products of domains. Each word has one for each of Scope, the first
	// lowest, and a spare bit above each.
	Boxes []uint64
}

// BoxBits is the size of such a word.
const BoxBits = 64

// Span is the states from First on, outside of which a variable is impossible.
type Span struct{ First, Count int32 }

// Propagator turns a record into a span for each variable. One with no domains knows only the evidence. It belongs to one goroutine.
type Propagator struct {
	variables []Variable
	revisions []revision
	// domains holds that of each variable, and then what each constraint last left of its own. They begin as start.
	domains, start []uint64
	spans          []Span
	// wanted lists the variables whose spans are kept up.
	wanted []int32
}

// revision is a constraint, as it is applied.
type revision struct {
	fields []field
	boxes  []uint64
	// Adding full to a box carries into each of the spare bits unless a domain is empty.
	full, spare uint64
	// last is where [Propagator.domains] has what it last left.
	last int
}

// field is a variable's place in a word.
type field struct {
	variable int32
	offset   uint8
	mask     uint64
}

// NewPropagator returns one that works out the spans of the given variables.
func NewPropagator(p *Propagation, wanted []int32) *Propagator {
	g := &Propagator{variables: p.Variables, wanted: wanted, spans: make([]Span, len(p.Variables))}
	for _, v := range p.Variables {
		g.start = append(g.start, v.Start)
	}
	revisions := make([]revision, len(p.Constraints))
	for i, c := range p.Constraints {
		r, offset, start := &revisions[i], 0, uint64(0)
		for _, v := range c.Scope {
			width := p.Variables[v].Width()
			r.fields = append(r.fields, field{v, uint8(offset), 1<<width - 1})
			r.full, r.spare, start = r.full|(1<<width-1)<<offset, r.spare|1<<(offset+width), start|g.start[v]<<offset
			offset += width + 1
		}
		r.boxes, r.last = c.Boxes, len(g.start)
		g.start = append(g.start, r.supported(start))
	}
	for _, i := range p.Schedule {
		g.revisions = append(g.revisions, revisions[i])
	}
	g.domains = slices.Clone(g.start)
	return g
}

// Spans returns the span of each wanted variable, given a state or [Missing] for each input.
// Where evidence is impossible they are arbitrary.
func (g *Propagator) Spans(states []int32) []Span {
	if g.domains == nil {
		for _, v := range g.wanted {
			if g.spans[v] = (Span{states[v], 1}); states[v] < 0 {
				g.spans[v] = Span{0, g.variables[v].Card}
			}
		}
		return g.spans
	}
	g.Observe(states)
	for i := range g.revisions {
		g.Revise(i)
	}
	for _, v := range g.wanted {
		if g.spans[v] = g.Span(v); int(v) < len(states) && states[v] >= 0 {
			g.spans[v] = Span{states[v], 1}
		}
	}
	return g.spans
}

// Observe begins a record.
func (g *Propagator) Observe(states []int32) {
	copy(g.domains, g.start)
	domains, variables := g.domains[:len(states)], g.variables[:len(states)]
	for v, state := range states {
		domains[v] &= 1<<(state>>(variables[v].Shift&31)&63) | uint64(state>>31)
	}
}

// Revise applies one constraint of the schedule, and reports whether it had to look at its boxes.
func (g *Propagator) Revise(step int) bool {
	r, domains := &g.revisions[step], g.domains
	var box uint64
	for _, f := range r.fields {
		box |= domains[f.variable] << (f.offset & 63)
	}
	if box == domains[r.last] {
		return false
	}
	box = r.supported(box)
	domains[r.last] = box
	for _, f := range r.fields {
		domains[f.variable] = box >> (f.offset & 63) & f.mask
	}
	return true
}

// supported returns the least box that holds all that the constraint allows of the given one.
func (r *revision) supported(box uint64) (least uint64) {
	full, spare := r.full, r.spare
	for _, allowed := range r.boxes {
		if allowed &= box; (allowed+full)&spare != spare {
			allowed = 0
		}
		least |= allowed
	}
	return least
}

// Domain returns a variable's domain so far.
func (g *Propagator) Domain(v int32) uint64 { return g.domains[v] }

// Span returns the least that holds a variable's domain so far.
func (g *Propagator) Span(v int32) Span {
	domain, shift := g.domains[v], g.variables[v].Shift&31
	if domain == 0 {
		return Span{0, 1}
	}
	first := int32(bits.TrailingZeros64(domain)) << shift
	return Span{first, min(int32(bits.Len64(domain))<<shift, g.variables[v].Card) - first}
}

// SlicedVariables lists the inputs and hidden variables whose spans the plan reads.
func (p *Plan) SlicedVariables() (variables []int32) {
	add := func(axes []Axis) {
		for _, axis := range axes {
			if axis.Input >= 0 {
				variables = append(variables, axis.Input)
			}
		}
	}
	for _, step := range p.Steps {
		if d := step.Dense; d != nil {
			add(slices.Concat(d.Keep, d.Sum, d.Scrub))
		}
	}
	for _, c := range p.Choices {
		add(c.Free)
	}
	slices.Sort(variables)
	return slices.Clone(slices.Compact(variables))
}

// newPropagator returns nil if the plan slices nothing.
func (p *Plan) newPropagator() *Propagator {
	wanted := p.SlicedVariables()
	switch {
	case len(wanted) == 0:
		return nil
	case p.Propagation != nil:
		return NewPropagator(p.Propagation, wanted)
	}
	g := &Propagator{wanted: wanted, spans: make([]Span, len(p.Cards))}
	for _, card := range p.Cards {
		g.variables = append(g.variables, Variable{Card: card})
	}
	return g
}

// span returns the states that an axis takes.
func (axis *Axis) span(spans []Span) Span {
	if axis.Input < 0 {
		return Span{0, axis.Size}
	}
	return spans[axis.Input]
}
