package emit

import (
	"cmp"
	"math"
	"slices"
)

// schedule is what runs, in order. The dots of phase p run at time 2p, and
// dense step p at time 2p+1.
type schedule struct {
	outputs [][]ref
	// kept and keptBlocks are read after the run.
	kept       []ref
	keptBlocks []*block
	live       []bool
	// sums is ordered by phase, then so that each follows its operands, then by length.
	sums []ref
	// levels holds the length of the longest chain of sums, within a phase, that ends in each value.
	levels []int32
	// readers counts the terms and outputs that read each value.
	readers []int32
}

const forever = math.MaxInt32

func (e *emitter) schedule(outputs [][]ref) *schedule {
	c := &e.circuit
	s := &schedule{outputs: outputs, kept: slices.Concat(outputs...), readers: make([]int32, len(c.values))}
	for _, choice := range e.choices {
		for _, v := range choice.views {
			if s.kept = append(s.kept, v.refs...); v.block != nil {
				s.keptBlocks = append(s.keptBlocks, v.block)
			}
		}
	}
	s.live = e.markLive(s)
	levels := make([]int32, len(c.values))
	for r, v := range c.values {
		if !s.live[r] || v.kind != sumValue {
			continue
		}
		s.sums = append(s.sums, ref(r))
		for _, t := range c.termsOf(ref(r)) {
			for _, operand := range [2]ref{t.x, t.y} {
				if c.values[operand].phase == v.phase {
					levels[r] = max(levels[r], levels[operand])
				}
			}
		}
		levels[r]++
	}
	slices.SortFunc(s.sums, func(x, y ref) int {
		v, w := &c.values[x], &c.values[y]
		return cmp.Or(cmp.Compare(v.phase, w.phase), cmp.Compare(levels[x], levels[y]), cmp.Compare(v.shape(), w.shape()), cmp.Compare(x, y))
	})
	s.levels = levels
	e.findLifetimes(s)
	return s
}

// markLive marks the values and blocks that the outputs depend on.
func (e *emitter) markLive(s *schedule) []bool {
	live, values, blocks := make([]bool, len(e.circuit.values)), slices.Clone(s.kept), slices.Clone(s.keptBlocks)
	for _, b := range e.blocks {
		b.live = b.source == fromCaller
	}
	for len(values)+len(blocks) > 0 {
		if n := len(blocks) - 1; n >= 0 {
			b := blocks[n]
			if blocks = blocks[:n]; !b.live {
				b.live, values = true, append(values, b.fill...)
				if b.source == fromStep {
					blocks = append(blocks, e.steps[b.index].a, e.steps[b.index].b)
				}
			}
			continue
		}
		r := values[len(values)-1]
		if values = values[:len(values)-1]; live[r] {
			continue
		}
		live[r] = true
		switch v := &e.circuit.values[r]; v.kind {
		case blockValue:
			v.home.scrubbed, blocks = true, append(blocks, v.home)
		case sumValue:
			for _, t := range e.circuit.termsOf(r) {
				values = append(values, t.x, t.y)
			}
		}
	}
	return live
}

func (e *emitter) findLifetimes(s *schedule) {
	c := &e.circuit
	for _, b := range e.blocks {
		if b.born = 2*b.phase() - 1; b.source == fromDots {
			b.born = forever
		}
		if b.sparse {
			b.born, b.dies = -1, forever
		}
	}
	read := func(r ref, time int32) {
		s.readers[r]++
		if c.values[r].home != nil {
			c.values[r].home.dies = max(c.values[r].home.dies, time)
		}
	}
	for _, r := range s.sums {
		v := &c.values[r]
		if v.home != nil && !v.home.live {
			v.home = nil
		} else if v.home != nil {
			v.home.born = min(v.home.born, 2*v.phase)
		}
		for _, t := range c.termsOf(r) {
			read(t.x, 2*v.phase)
			read(t.y, 2*v.phase)
		}
	}
	for _, r := range s.kept {
		read(r, forever)
	}
	for _, b := range s.keptBlocks {
		b.dies = forever
	}
	for i, step := range e.steps {
		if step.out.live {
			step.a.dies, step.b.dies = max(step.a.dies, int32(2*i+1)), max(step.b.dies, int32(2*i+1))
		}
	}
}
