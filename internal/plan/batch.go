package plan

import "slices"

// leastPacedWork is the multiply-adds of a record beside which reading the clock for a batch takes no time.
const leastPacedWork = 1 << 13

// prepareBatches sets aside the memory for records side by side, if they may be faster so.
func (m *Machine) prepareBatches() {
	p := m.plan
	// An answer of more than two cells is copied faster than it is moved into a lane and out again.
	if !p.SideBySide || len(m.answers) > 0 && m.cells > 2 {
		return
	}
	m.lanes = newExecutor(p, Lanes)
	// What lanes gain on dense steps depends on the processor, and on how much the records would slice.
	if slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Dense != nil }) && p.Work() >= leastPacedWork {
		m.pacer = new(pacer)
	}
}

// RunBatch is [Machine.Run] for len(mass) records, whose states and outputs
// follow one another.
func (m *Machine) RunBatch(states []int32, out []float64, mass []Mass) {
	states, out = states[:len(mass)*m.inputs], out[:len(mass)*m.cells]
	for ; len(mass) >= Lanes && m.lanes != nil; states, out, mass = states[Lanes*m.inputs:], out[Lanes*m.cells:], mass[Lanes:] {
		if m.pacer != nil && !m.pacer.begin() || m.underflowed || !m.runLanes(states, out, (*[Lanes]Mass)(mass)) {
			m.runEach(states, out, mass[:Lanes])
		}
		if m.pacer != nil {
			m.pacer.end(1)
		}
	}
	m.runEach(states, out, mass)
}

// runLanes reports false if a state is out of range.
func (m *Machine) runLanes(states []int32, out []float64, mass *[Lanes]Mass) bool {
	var totals [Lanes]float64
	if !m.lanes.runLanes(states, m.inputs, out, m.cells, &totals) {
		return false
	}
	floor, shift := m.plan.Floor, m.plan.Shift
	for i := range totals {
		if mass[i] = (Mass{totals[i], shift}); !(totals[i] >= floor) {
			mass[i] = m.Run(states[i*m.inputs:], out[i*m.cells:])
		}
	}
	return true
}

func (m *Machine) runEach(states []int32, out []float64, mass []Mass) {
	inputs, cells, floor, shift := m.inputs, m.cells, m.plan.Floor, m.plan.Shift
	for i := range mass {
		record, to := states[i*inputs:][:inputs], out[i*cells:][:cells]
		if len(m.answers) > 0 {
			if total := m.lookUp(record, to); total >= floor {
				mass[i] = Mass{total, shift}
				continue
			}
		}
		mass[i] = m.Run(record, to)
	}
}
