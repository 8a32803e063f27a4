package plan

import (
	"slices"
)

// A plan reuses a slot as soon as its value is dead, which ties together steps that are
// otherwise independent. For a team the values get new slots, which are reused only by
// a task that has to wait for all their readers anyway.

// region is cells that move together: the result of a dense step, a table that dots fill
// for one, or what the dots of one step write to one line.
type region struct {
	extent
	// home is the region that this one is a part of, which may be itself.
	home int32
	// whole is set for the result of a dense step, until something overwrites it.
	whole bool
	// sparse is set for a table with cells that nothing writes, and that must stay zero.
	sparse bool
	// uses lists the units that write or read it, in order.
	uses []use
	// moved is the distance to its new slots, and room how many it has there.
	moved, room int32
}

type use struct {
	unit   int32
	writes bool
}

// renamer follows the values of a plan from their writers to their readers.
type renamer struct {
	plan *Plan
	// regions[0] holds what is written before the first step, which stays where it is.
	regions []region
	// bySlot holds the region that a dot last wrote to each slot, and byLine that which a dense
	// step last wrote to each line. The higher number is the later.
	bySlot, byLine []int32
	// touched holds the region of each access, in the order of [Plan.relocate].
	touched []int32
	// open holds the region that dots last began on each line.
	open []int32
	// tangled is set if tables overlap in a way that no compiler asks for.
	tangled bool
}

// newRenamer finds what each unit needs. It returns nil if the plan cannot be renamed.
func newRenamer(p *Plan, units []unit) *renamer {
	lines := wholeLines(int(p.Slots)) / Line
	r := &renamer{plan: p, regions: []region{{extent: extent{0, p.preloaded()}}}, bySlot: make([]int32, p.Slots)}
	r.byLine, r.open = make([]int32, lines), make([]int32, lines)
	p.relocate(len(units)-1, r.follow)
	if r.tangled {
		return nil
	}
	for i := range r.regions {
		if g := &r.regions[i]; g.home != int32(i) {
			r.regions[g.home].uses = append(r.regions[g.home].uses, g.uses...)
			g.uses = nil
		}
	}
	for _, g := range r.regions {
		slices.SortStableFunc(g.uses, func(x, y use) int { return int(x.unit - y.unit) })
		// A reader waits for the last writer, and a writer for all since the one before.
		written := 0
		for i, u := range g.uses {
			end := min(i, written+1)
			if u.writes {
				end = i
			}
			for _, earlier := range g.uses[written:end] {
				if earlier.unit != u.unit {
					units[u.unit].needs = append(units[u.unit].needs, need{earlier.unit, g.end - g.start})
				}
			}
			if u.writes {
				written = i
			}
		}
	}
	return r
}

// preloaded returns the end of the slots that are written before the first step.
func (p *Plan) preloaded() int32 {
	end := int32(len(p.Constants))
	for pick := range picks(p.Picks) {
		end = max(end, int32(pick.slot+(pick.cells+PickChunk-1)/PickChunk*PickChunk))
	}
	for _, in := range p.Indicators {
		end = max(end, in.Slot+p.Cards[in.Input])
	}
	for _, f := range p.InputFactors {
		end = max(end, f.Slot+f.Cells)
	}
	return end
}

// access is a read or a write of scratch memory, by a dense step or of one slot.
type access struct {
	use
	extent
	dense bool
}

// relocate returns a copy of the steps and the ratios, with each access moved by the distance
// that move returns for it. The ratios count as the given unit.
func (p *Plan) relocate(last int, move func(access) int32) (steps []Step, outputs []uint32) {
	moveSlots := func(slots []uint32, u use) {
		for i, slot := range slots {
			slots[i] += uint32(move(access{u, slotExtent(slot), false})) * slotBytes
		}
	}
	for i, step := range p.Steps {
		step.Dots = slices.Clone(step.Dots)
		for kind, group := range dotGroups(step.Dots) {
			for dot := range slices.Chunk(group, dotSize(kind)) {
				moveSlots(dot[1:], use{int32(2 * i), false})
				moveSlots(dot[:1], use{int32(2 * i), true})
			}
		}
		if step.Dense != nil {
			d, reads := *step.Dense, use{int32(2*i + 1), false}
			a, b, out := d.extents()
			if !d.A.Table {
				d.A.Offset += move(access{reads, a, true})
			}
			if !d.B.Table {
				d.B.Offset += move(access{reads, b, true})
			}
			d.Out += move(access{use{reads.unit, true}, out, true})
			step.Dense = &d
		}
		steps = append(steps, step)
	}
	outputs = slices.Clone(p.Ratios)
	for slots := range ratios(outputs) {
		moveSlots(slots, use{int32(last), false})
	}
	return steps, outputs
}

// follow notes the region of an access, and moves nothing.
func (r *renamer) follow(a access) int32 {
	var id int32
	switch {
	case a.writes && a.dense:
		id = r.writeTable(a.extent)
	case a.writes:
		id = r.writeSlot(a)
	case a.dense:
		id = r.readTable(a.extent)
	default:
		id = r.owner(a.start)
	}
	g := &r.regions[id]
	r.touched, r.tangled = append(r.touched, id), r.tangled || a.start < g.start || a.end > g.end
	if n := len(g.uses); n > 0 && g.uses[n-1].unit == a.unit {
		g.uses[n-1].writes = g.uses[n-1].writes || a.writes
	} else if id > 0 {
		g.uses = append(g.uses, a.use)
	}
	return 0
}

func (r *renamer) owner(slot int32) int32 { return max(r.bySlot[slot], r.byLine[slot/Line]) }

func (r *renamer) add(cells extent) int32 {
	id := int32(len(r.regions))
	r.regions, r.tangled = append(r.regions, region{extent: cells, home: id}), r.tangled || cells.start%Line != 0
	return id
}

func (r *renamer) writeTable(cells extent) int32 {
	id := r.add(cells)
	for line := cells.start / Line; line*Line < cells.end; line++ {
		r.regions[r.byLine[line]].whole, r.byLine[line] = false, id
	}
	r.regions[id].whole = true
	return id
}

func (r *renamer) writeSlot(a access) int32 {
	line := a.start / Line
	if id := r.open[line]; id == 0 || r.regions[id].uses[0].unit != a.unit {
		r.open[line] = r.add(extent{line * Line, (line + 1) * Line})
	}
	r.regions[r.byLine[line]].whole, r.bySlot[a.start] = false, r.open[line]
	return r.open[line]
}

// readTable returns the region of an operand. If dots filled it, their lines become one region.
func (r *renamer) readTable(cells extent) int32 {
	home := r.regions[r.owner(cells.start)].home
	if r.regions[home].whole {
		return home
	}
	if home > 0 && home == r.owner(cells.start) {
		home = r.add(extent{cells.start, int32(wholeLines(int(cells.end)))})
	}
	for slot := cells.start; slot < cells.end; slot++ {
		id := r.owner(slot)
		if id == 0 && home > 0 && slot >= r.regions[0].end {
			r.regions[home].sparse = true
			continue
		}
		g := &r.regions[id]
		if g.home == id && home > 0 && id > 0 && id == r.bySlot[slot] {
			g.home = home
		}
		r.tangled = r.tangled || g.home != home
	}
	return home
}
