package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/credence-go/credence/internal/cost"
)

// A plan's units are the dots of each step and its dense contraction: 2i and 2i+1 for step i.
// A team's leader runs the first and the last. This file divides the others into tasks.

const (
	// mostTasks is the bits in a set of tasks.
	mostTasks = 64
	// leastTeamCycles is the least cost of a plan that several cores share.
	leastTeamCycles = 1 << 17
	// leastSplitCycles is that of a step whose parts keep them busy.
	leastSplitCycles = 30_000
	// mostCachedSlots is about the scratch memory that stays in the last-level cache: 20 MiB.
	mostCachedSlots = 5 << 19
)

// task is a range of units, which one core runs in order.
type task struct {
	from, to int
	// needs has a bit for each task that must be done first, directly or not.
	needs uint64
	// after is the cost of the longest chain of tasks that starts with this one.
	after float64
	// cycles is its own cost.
	cycles float64
	// core is the one that runs it, unless another has nothing to do. A core that keeps
	// to the same tasks finds their memory in its own cache.
	core int
}

// unit is what is known of one.
type unit struct {
	cycles float64
	// needs lists the earlier units whose results it reads.
	needs []need
	// before is the cost of the longest chain that leads to it, and after of that which starts with it.
	before, after float64
}

// need is so many cells that a unit wrote.
type need struct{ unit, cells int32 }

// divide returns tasks, or nil if the plan is too small to share. They are for the
// plan returned, which gives the same bits but may use other slots.
func (p *Plan) divide(cores int) (*Plan, []task) {
	last := len(p.Steps)
	if last > 0 && p.Steps[last-1].Dense == nil {
		last--
	}
	units, total := make([]unit, 2*last+1), 0.0
	// A record is taken to observe a fifth of the inputs, and propagation to rule out as many states again.
	ruledOut := 0.2
	if p.Propagation != nil {
		ruledOut = 0.4
	}
	for i, step := range p.Steps[:last] {
		if i > 0 && len(step.Dots) > 0 {
			units[2*i].cycles = cost.Dot(len(step.Dots) / 2)
		}
		if step.Dense != nil {
			units[2*i+1].cycles = step.Dense.cycles(ruledOut)
		}
		total += units[2*i].cycles + units[2*i+1].cycles
	}
	if total < leastTeamCycles {
		return p, nil
	}
	inOrder := []task{{from: 1, to: 2 * last}}
	// A wide run takes its steps in order, and a ranker reads the slots that the plan names.
	if math.IsInf(p.Floor, 1) || len(p.Choices) > 0 || p.Slots > mostRenamedSlots {
		return p, inOrder
	}
	r := newRenamer(p, units)
	if r == nil {
		return p, inOrder
	}
	measureChains(units)
	var tasks []task
	for grain := total / mostTasks; tasks == nil || len(tasks) > mostTasks; grain *= 1.25 {
		if grain > total {
			return p, inOrder
		}
		tasks = group(units, grain)
	}
	taskOf := link(tasks, units)
	// One chain of tasks gains nothing by new slots, and would take more of the cache.
	if longest := slices.MaxFunc(tasks, func(x, y task) int { return cmp.Compare(x.after, y.after) }); longest.after > 0.9*total {
		return p, inOrder
	}
	assign(tasks, units, taskOf, cores)
	renamed := r.rename(tasks, taskOf)
	// Where nearly all the work is in steps that can be split, that is better than much more memory.
	if renamed == nil || renamed.Slots > max(p.Slots+p.Slots/2, mostCachedSlots) && splitCycles(units) > 0.8*total {
		return p, inOrder
	}
	return renamed, tasks
}

// splitCycles returns the cost of the steps that are large enough to split well.
func splitCycles(units []unit) (cycles float64) {
	for i := 1; i < len(units); i += 2 {
		if units[i].cycles >= leastSplitCycles {
			cycles += units[i].cycles
		}
	}
	return cycles
}

// cycles estimates the cost of a step for a record that rules out a share of the states past each variable's first.
func (d *Dense) cycles(ruledOut float64) float64 {
	run := float64(d.Run)
	work, cells := run, [3]float64{run, run, run}
	if d.Spread {
		cells[1] = 1
	}
	for _, axis := range slices.Concat(d.Keep, d.Sum) {
		size := float64(axis.Size)
		if axis.Input >= 0 {
			size -= float64((size - 1) * ruledOut)
		}
		work *= size
		for i, stride := range [3]int32{axis.A, axis.B, axis.Out} {
			if stride != 0 {
				cells[i] *= size
			}
		}
	}
	return cost.Rough(work, cells[0], cells[1], cells[2])
}

func measureChains(units []unit) {
	for i := range units {
		for _, n := range units[i].needs {
			units[i].before = max(units[i].before, units[n.unit].before+units[n.unit].cycles)
		}
	}
	for i := len(units) - 1; i >= 0; i-- {
		units[i].after += units[i].cycles
		for _, n := range units[i].needs {
			units[n.unit].after = max(units[n.unit].after, units[i].after)
		}
	}
}

// group makes tasks of about the given cost. It also ends one before a unit that is much more
// urgent than the task, or is ready much later, or begins other work, since one would hold the other up.
func group(units []unit, grain float64) (tasks []task) {
	var open unit
	for i := 1; i < len(units)-1; i++ {
		u := &units[i]
		apart := u.after > open.after+grain || u.before > open.before+grain
		if i == 1 || u.cycles > 0 && open.cycles > 0 && (open.cycles >= grain || apart || !carriesOn(units, tasks[len(tasks)-1].from, i, grain)) {
			tasks, open = append(tasks, task{from: i}), unit{}
		}
		tasks[len(tasks)-1].to = i + 1
		open.cycles, open.before, open.after = open.cycles+u.cycles, max(open.before, u.before+u.cycles), max(open.after, u.after)
	}
	return tasks
}

// carriesOn reports whether the work from unit i on soon reads a result of the task before it.
func carriesOn(units []unit, from, i int, cycles float64) bool {
	for j := i; j < len(units)-1 && cycles > 0; j++ {
		if slices.ContainsFunc(units[j].needs, func(n need) bool { return int(n.unit) >= from && int(n.unit) < i }) {
			return true
		}
		cycles -= units[j].cycles
	}
	return false
}

// link works out what each task needs and leads to. It returns the task of each
// unit as a set, which is empty for the first and the last.
func link(tasks []task, units []unit) (taskOf []uint64) {
	taskOf, needs := make([]uint64, len(units)), make([]uint64, len(units))
	for i := range tasks {
		t := &tasks[i]
		for _, u := range units[t.from:t.to] {
			t.cycles += u.cycles
			for _, n := range u.needs {
				t.needs |= taskOf[n.unit] | needs[n.unit]
			}
		}
		for j := t.from; j < t.to; j++ {
			taskOf[j], needs[j] = 1<<i, t.needs
		}
	}
	for i := len(tasks) - 1; i >= 0; i-- {
		t := &tasks[i]
		for _, later := range tasks[i+1:] {
			if later.needs>>i&1 == 1 {
				t.after = max(t.after, later.after)
			}
		}
		t.after += t.cycles
	}
	return taskOf
}

// assign gives each task, the most urgent first, the core on which it would end soonest.
func assign(tasks []task, units []unit, taskOf []uint64, cores int) {
	ends, free := make([]float64, len(tasks)), make([]float64, min(cores, len(tasks)))
	for _, i := range byUrgency(tasks) {
		t, ready := &tasks[i], 0.0
		for j, end := range ends {
			if t.needs>>j&1 == 1 {
				ready = max(ready, end)
			}
		}
		// held counts the cells that it needs, in all and in each core's cache.
		needed, held := 0.0, make([]float64, len(free))
		for _, u := range units[t.from:t.to] {
			for _, n := range u.needs {
				if from := taskOf[n.unit] &^ (1 << i); from != 0 {
					needed += float64(n.cells)
					held[tasks[bits.TrailingZeros64(from)].core] += float64(n.cells)
				}
			}
		}
		ends[i] = math.Inf(1)
		for core := range free {
			if end := max(ready, free[core]) + t.cycles + cost.Transfer(needed-held[core]); end < ends[i] {
				t.core, ends[i] = core, end
			}
		}
		free[t.core] = ends[i]
	}
}

func byUrgency(tasks []task) []uint8 {
	order := make([]uint8, len(tasks))
	for i := range order {
		order[i] = uint8(i)
	}
	slices.SortStableFunc(order, func(i, j uint8) int { return cmp.Compare(tasks[j].after, tasks[i].after) })
	return order
}
