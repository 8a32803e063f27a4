package plan

import (
	"math/bits"
	"slices"
)

// This file gives new slots to the regions that rename.go finds.

// mostRenamedSlots bounds the memory that this takes.
const mostRenamedSlots = 1 << 23

// rename returns the plan with its new slots, or nil if they would be too many.
func (r *renamer) rename(tasks []task, taskOf []uint64) *Plan {
	born, dying := make([][]*region, len(taskOf)), make([][]*region, len(taskOf))
	for i := range r.regions {
		if g := &r.regions[i]; len(g.uses) > 0 {
			first, last := g.uses[0].unit, g.uses[len(g.uses)-1].unit
			born[first], dying[last] = append(born[first], g), append(dying[last], g)
		}
	}
	p := r.plan
	memory := pool{end: int32(wholeLines(int(r.regions[0].end)))}
	coreOf := func(unit int32) int {
		if taskOf[unit] == 0 {
			return 0
		}
		return tasks[bits.TrailingZeros64(taskOf[unit])].core
	}
	for unit, task := range taskOf {
		finished := allTasks
		if task != 0 {
			finished = task | tasks[bits.TrailingZeros64(task)].needs
		}
		for _, g := range born[unit] {
			var f vacancy
			if cells := int32(wholeLines(int(g.end - g.start))); g.sparse {
				f = memory.fresh(cells)
			} else {
				f = memory.take(cells, finished, coreOf(int32(unit)))
			}
			if g.moved, g.room = f.start-g.start, f.cells; memory.end > mostRenamedSlots {
				return nil
			}
		}
		for _, g := range dying[unit] {
			f := vacancy{start: g.start + g.moved, cells: g.room, core: coreOf(g.uses[0].unit)}
			for _, u := range g.uses {
				f.users |= taskOf[u.unit]
			}
			if !g.sparse {
				memory.release(f)
			}
		}
	}
	renamed := &Plan{
		Cards: p.Cards, Outputs: p.Outputs, Slots: memory.end, Constants: p.Constants, Tables: p.Tables,
		Picks: p.Picks, Indicators: p.Indicators, InputFactors: p.InputFactors, Floor: p.Floor, Propagation: p.Propagation, frugal: p.frugal,
	}
	touched := r.touched
	renamed.Steps, renamed.Ratios = p.relocate(len(taskOf)-1, func(access) int32 {
		home := r.regions[touched[0]].home
		touched = touched[1:]
		return r.regions[home].moved
	})
	return renamed
}

// vacancy is slots whose values are dead once some tasks are done.
type vacancy struct {
	start, cells int32
	users        uint64
	// core wrote them last.
	core int
}

// pool hands out slots. It lists vacancies by the bits in their size, the latest last.
type pool struct {
	free [32][]vacancy
	end  int32
}

func (p *pool) release(v vacancy) {
	class := bits.Len32(uint32(v.cells))
	p.free[class] = append(p.free[class], v)
}

// take returns slots that a core may write once the given tasks are finished.
func (p *pool) take(cells int32, finished uint64, core int) vacancy {
	const mostLooks = 64
	class := bits.Len32(uint32(cells))
	for c := class; c < min(class+2, len(p.free)); c++ {
		free := p.free[c]
		for i := len(free) - 1; i >= max(0, len(free)-mostLooks); i-- {
			if v := free[i]; v.cells >= cells && v.users&^finished == 0 && v.core == core {
				p.free[c] = slices.Delete(free, i, i+1)
				return v
			}
		}
	}
	return p.fresh(cells)
}

// fresh returns slots that have never been used.
func (p *pool) fresh(cells int32) vacancy {
	p.end += cells
	return vacancy{start: p.end - cells, cells: cells}
}
