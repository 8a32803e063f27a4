package emit

import (
	"slices"

	"github.com/credence-go/credence/internal/cost"
	"github.com/credence-go/credence/internal/plan"
)

// placer assigns memory and writes the plan. Scratch memory holds the constants,
// the sums, the picks and the other blocks, in that order.
type placer struct {
	*emitter
	*schedule
	plan  *plan.Plan
	slots []int64
	// scratch and tables count the cells given out so far.
	scratch, tables int64
	// picked counts the cells that picks copy.
	picked int64
	// picks holds those of columns.
	picks []*pick
	// named counts the lines that nameLines has numbered.
	named int32
	// cycles is the cost of what has been placed.
	cycles float64
	// writes fill the tables, once it is known that they fit.
	writes []func()
}

func (e *emitter) place(s *schedule) Result {
	p := &placer{emitter: e, schedule: s, plan: new(plan.Plan), slots: make([]int64, len(e.circuit.values))}
	p.placeConstants()
	p.groupColumns()
	p.placeSums()
	p.placePicks()
	p.placeTables()
	p.scratch = e.placeBlocks(wholeLines(p.scratch))
	p.tables += plan.PickChunk

	var steps []*plan.Dense
	for _, step := range e.steps {
		if step.out.live {
			steps = append(steps, step.Dense)
			p.cycles += step.cycles
		}
	}
	// A slot has an exponent beside it for the wide run, and a term two indexes.
	result := Result{Memory: 16*p.scratch + 8*p.tables + 12*int64(len(e.circuit.terms))}
	if result.Memory > e.Memory || max(p.scratch, p.tables) > plan.MaxSlots {
		return result
	}
	caches := plan.ShelfBytes(steps, e.Slicers != nil)
	if len(p.sums)+len(steps) == 0 {
		caches = 8 * plan.AnswersPerTable * p.tables
	}
	if result.Memory+caches > e.Memory {
		p.plan.DropCaches()
	} else {
		result.Memory += caches
	}
	p.plan.Slots, p.plan.Tables = int32(p.scratch), make([]float64, p.tables)
	for _, write := range p.writes {
		write()
	}
	for _, v := range e.Inputs {
		p.plan.Cards = append(p.plan.Cards, int32(e.Cards[v]))
	}
	p.writeSteps()
	p.writeChoices()
	for _, out := range s.outputs {
		p.plan.Outputs, p.plan.Ratios = append(p.plan.Outputs, int32(len(out))), plan.AppendRatio(p.plan.Ratios, p.slotsOf(out))
	}
	p.chooseLanes()
	result.Plan, result.Cycles = p.plan, p.cycles
	return result
}

func (p *placer) slot(r ref) int32 {
	if v := &p.circuit.values[r]; v.home != nil {
		return int32(v.home.offset) + v.cell
	}
	return int32(p.slots[r])
}

func (p *placer) slotsOf(refs []ref) []int32 {
	slots := make([]int32, len(refs))
	for i, r := range refs {
		slots[i] = p.slot(r)
	}
	return slots
}

func (b *block) operand() plan.Operand {
	return plan.Operand{Table: b.source == fromTable, Offset: int32(b.offset)}
}

func (p *placer) placeConstants() {
	for r, v := range p.circuit.values {
		if p.live[r] && v.kind == constantValue {
			p.slots[r], p.plan.Constants = p.scratch, append(p.plan.Constants, p.circuit.number(ref(r)))
			p.scratch++
		}
	}
}

// addPick sets aside a pick's slots and its table.
func (p *placer) addPick(rows []int32, cells int64) (slot, table int64) {
	inputs := make([]plan.PickInput, len(rows))
	for i, v := range rows {
		inputs[i] = plan.PickInput{Input: v - int32(len(p.Cards)), Stride: p.stride(rows, v) * int32(cells), Card: int32(p.cards[v] - 1)}
	}
	slot, table = p.scratch, p.addTable(cells*int64(p.volume(rows)))
	p.plan.Picks = plan.AppendPick(p.plan.Picks, int32(slot), int32(cells), int32(table), inputs)
	p.scratch += cells
	p.picked += cells
	p.cycles += cost.ColdPick(p.volume(rows), float64(cells))
	return slot, table
}

func (p *placer) addTable(cells int64) int64 {
	start := wholeLines(p.tables)
	p.tables = start + cells
	return start
}

// placeTables places the blocks that are tables, or rows of them.
func (p *placer) placeTables() {
	for _, b := range p.blocks {
		var start int64
		switch {
		case b.live && b.source == fromTable:
			start = p.addTable(b.cells)
			b.offset = start
		case b.live && b.source == fromPick:
			p.scratch = wholeLines(p.scratch)
			b.offset, start = p.addPick(b.table.rows, b.cells)
		default:
			continue
		}
		p.writes = append(p.writes, func() {
			copy(p.plan.Tables[start:], arrange(p.emitter, b.table.data, b.table.layout, slices.Concat(b.table.rows, b.layout)))
		})
	}
}

func (p *placer) writeSteps() {
	for _, b := range p.blocks {
		switch {
		case b.live && b.source == fromIndicator:
			p.plan.Indicators = append(p.plan.Indicators, plan.Indicator{Input: b.index, Slot: int32(b.offset)})
		case b.source == fromCaller:
			p.plan.InputFactors = append(p.plan.InputFactors, plan.InputFactor{Slot: int32(b.offset), Cells: int32(b.cells)})
		}
	}
	sums := p.sums
	var step plan.Step
	for phase := range len(p.steps) + 1 {
		for len(sums) > 0 && int(p.circuit.values[sums[0]].phase) == phase {
			step.Dots, sums = p.writeDots(step.Dots, sums)
		}
		if phase < len(p.steps) && p.steps[phase].out.live {
			step.Dense = p.writeDense(&p.steps[phase])
		}
		if step.Dense != nil || len(step.Dots) > 0 && len(p.plan.Steps) > 0 && phase < len(p.steps) {
			p.plan.Steps, step = append(p.plan.Steps, step), plan.Step{}
		}
	}
	p.plan.Steps = append(p.plan.Steps, step)
}

// writeDots writes the first sums that are alike as one group, and returns the rest.
func (p *placer) writeDots(code []uint32, sums []ref) ([]uint32, []ref) {
	first := p.circuit.values[sums[0]]
	var slots []int32
	for ; len(sums) > 0; sums = sums[1:] {
		if v := p.circuit.values[sums[0]]; v.phase != first.phase || v.shape() != first.shape() {
			break
		}
		slots = append(slots, p.slot(sums[0]))
		for _, t := range p.circuit.termsOf(sums[0]) {
			slots = append(slots, p.slot(t.x), p.slot(t.y))
		}
	}
	return plan.AppendDots(code, int(first.count), first.largest, slots), sums
}

func (p *placer) writeDense(s *denseStep) *plan.Dense {
	s.A, s.B, s.Out = s.a.operand(), s.b.operand(), int32(s.out.offset)
	if s.out.scrubbed {
		for _, v := range s.out.stale {
			s.Scrub = append(s.Scrub, plan.Axis{Size: int32(p.cards[v]), Out: p.stride(s.out.layout, v), Input: p.inputOf[v]})
		}
	}
	return s.Dense
}

// chooseLanes lets batches run side by side if that would clearly take fewer cycles.
func (p *placer) chooseLanes() {
	// A batch of a tiny plan always gains, from its share of the cost of a call.
	const fewLaneSlots, mostLaneSlots = 1 << 8, 1 << 18
	single, sideBySide := float64(len(p.plan.Picks)), 0.0
	for _, r := range p.sums {
		terms := float64(p.circuit.values[r].count)
		single, sideBySide = single+p.dotCycles(terms, 1), sideBySide+cost.Lanes(terms, 1)
	}
	possible := len(p.plan.Indicators)+len(p.plan.InputFactors) == 0 && p.Chosen == nil && p.scratch <= mostLaneSlots
	for _, s := range p.steps {
		if s.out.live {
			single, sideBySide = single+s.cycles, sideBySide+p.laneCycles(&s)
			possible = possible && (!s.A.Table || !s.B.Table)
		}
	}
	p.plan.SideBySide = possible && (p.scratch <= fewLaneSlots && p.Sliced == nil || cost.SideBySide(sideBySide, float64(p.picked), float64(p.scratch)) <= 0.9*single)
}
