package plan

// evidence is one record's observations.
type evidence struct {
	// hard is states with Weighted replaced by Missing.
	states, hard []int32
	// spans is nil until a run needs them.
	spans []Span
	// weights is nil if no input is weighted. Those of each input are divided by
	// 2^shifts[input], and shift is the sum of these powers.
	weights [][]float64
	shifts  []int64
	shift   int64
	// inputFactors holds the table of each of the plan's. An absent one is all ones.
	inputFactors [][]Mass
	// wide is set once the record has run with wide exponents.
	wide bool
}

var one = Mass{Frac: 1}

func (e *evidence) weight(input uint32, state int) Mass {
	return Mass{e.weights[input][state], -e.shifts[input]}.tidy()
}

// observe writes the evidence that the pick kernel cannot: indicators and
// weighted picks.
func (x *executor) observe(e *evidence) {
	var code []uint32
	if e.weights != nil {
		code = x.plan.Picks
	}
	for p := range picks(code) {
		weighted := false
		for i := 0; i < len(p.inputs); i += 3 {
			weighted = weighted || e.states[p.inputs[i]] == Weighted
		}
		if weighted {
			clear(x.scratch[p.slot : p.slot+p.cells])
			x.addRows(e, p, one)
		}
	}
	for _, in := range x.plan.Indicators {
		observed := e.states[in.Input]
		for state := range x.plan.Cards[in.Input] {
			var w Mass
			switch observed {
			case Missing, state:
				w = one
			case Weighted:
				w = e.weight(uint32(in.Input), int(state))
			}
			if slot := int(in.Slot + state); e.wide {
				x.store(slot, w)
			} else {
				x.scratch[slot] = w.Float()
			}
		}
	}
}

// addRows adds the rows that a pick's remaining inputs select, each times its weight.
func (x *executor) addRows(e *evidence, p pick, weight Mass) {
	for ; len(p.inputs) > 0 && e.states[p.inputs[0]] != Weighted; p.inputs = p.inputs[3:] {
		p.table += int(e.states[p.inputs[0]]+1) * int(p.inputs[1])
	}
	if len(p.inputs) > 0 {
		input, stride, card := p.inputs[0], int(p.inputs[1]), int(p.inputs[2])
		p.inputs = p.inputs[3:]
		for state := range card {
			p.table += stride
			if w := e.weight(input, state); w.Frac > 0 {
				x.addRows(e, p, weight.times(w))
			}
		}
		return
	}
	row := x.plan.Tables[p.table : p.table+p.cells]
	if e.wide {
		for i, cell := range row {
			x.store(p.slot+i, x.load(p.slot+i).gather(false, weight.times(Mass{Frac: cell}.tidy())))
		}
		return
	}
	w, to := weight.Float(), x.scratch[p.slot:p.slot+p.cells]
	for i, cell := range row {
		to[i] += float64(w * cell)
	}
}
