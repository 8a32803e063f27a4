package plan

import "github.com/credence-go/credence/internal/kernel"

// records counts the combinations of the inputs' states, missing included.
func (p *Plan) records() float64 {
	records := 1.0
	for _, card := range p.Cards {
		records *= float64(card + 1)
	}
	return records
}

// TabulateBest ranks every record now, if the plan is for a [Ranker], the answers
// take no more than the given cells, and finding them no more than the given work.
func (p *Plan) TabulateBest(cells, work float64) {
	records, width := p.records(), int(p.Chosen)
	if width == 0 || len(p.InputFactors) > 0 || records*float64(width+2) > cells || records*p.Work() > work {
		return
	}
	ranker, states := NewRanker(p, 1), make([]int32, len(p.Cards))
	best, mass := make([]int32, int(records)*width), make([]Mass, int(records))
	for row := range mass {
		p.statesOf(row, states)
		ranker.Run(states, nil, nil, best[row*width:], mass[row:row+1])
	}
	p.BestStates, p.BestMass = best, mass
}

// statesOf is the inverse of [rowOf].
func (p *Plan) statesOf(row int, states []int32) {
	for i, rest := len(states)-1, int32(row); i >= 0; i, rest = i-1, rest/(p.Cards[i]+1) {
		states[i] = rest%(p.Cards[i]+1) - 1
	}
}

// rowOf numbers a record among all, or returns -1 if a state is out of range.
func rowOf(cards, states []int32) (row int) {
	for i, state := range states[:len(cards)] {
		if uint32(state+1) > uint32(cards[i]) {
			return -1
		}
		row = row*int(cards[i]+1) + int(state+1)
	}
	return row
}

// AnswersPerTable bounds the size of a plan's table of answers, by that of its own tables.
const AnswersPerTable = 2

// answerCells returns the size of a table of every record's outputs and total, or 0 unless
// the plan only picks and normalises. Its own tables must stay, for weighted evidence.
func (p *Plan) answerCells() int {
	cells := p.records() * float64(p.Cells()+1)
	if p.frugal || len(p.InputFactors)+len(p.Indicators) > 0 || p.Chosen > 0 || cells > AnswersPerTable*float64(len(p.Tables)) || p.Work() > 0 {
		return 0
	}
	return int(cells)
}

// tabulate returns that table, which is filled by running the plan's one job. All machines share it.
func (p *Plan) tabulate(job *kernel.Job) []float64 {
	if p.answers.Load() == nil {
		answers, states, width := make([]float64, p.answerCells()), make([]int32, len(p.Cards)), p.Cells()+1
		for row := range len(answers) / width {
			p.statesOf(row, states)
			answers[row*width] = kernel.Run(job, states, answers[row*width+1:])
		}
		p.answers.Store(answers)
	}
	return p.answers.Load().([]float64)
}

// lookUp is [kernel.Run] for a machine that has a table of answers.
func (m *Machine) lookUp(states []int32, out []float64) float64 {
	row := rowOf(m.plan.Cards, states)
	if row < 0 {
		return -1
	}
	answer := m.answers[row*(len(out)+1):][:len(out)+1]
	if len(out) == 2 { // the usual size, which needs no call
		out[0], out[1] = answer[1], answer[2]
	} else {
		copy(out, answer[1:])
	}
	return answer[0]
}
