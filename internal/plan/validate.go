package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Validate checks every index of the plan, because the kernels check none.
func (p *Plan) Validate() error {
	switch {
	case p.Slots < 1 || p.Slots > MaxSlots || len(p.Constants) > int(p.Slots) || len(p.Tables) > MaxSlots:
		return errors.New("memory size out of range")
	case p.SideBySide && (p.Slots > MaxSlots/Lanes || len(p.Indicators)+len(p.InputFactors) > 0):
		return errors.New("too large to run side by side")
	case slices.ContainsFunc(p.Cards, func(card int32) bool { return card < 1 || card > MaxSlots }):
		return errors.New("an input's number of states is out of range")
	case !(p.Floor > 0) || !weights(p.Constants) || !weights(p.Tables):
		return errors.New("a number is negative or not finite")
	case !validExponent(p.Shift) || !validExponent(p.Least):
		return errors.New("an exponent is out of range")
	case !p.validPicks():
		return errors.New("a pick is out of range")
	case !p.validRatios():
		return errors.New("an output is out of range")
	case slices.ContainsFunc(p.InputFactors, func(f InputFactor) bool { return f.Cells < 1 || !p.holds(Operand{Offset: f.Slot}, float64(f.Cells)) }):
		return errors.New("an input factor is out of range")
	case p.Propagation != nil && !p.Propagation.valid(p.Cards):
		return errors.New("a constraint is out of range")
	case !p.validChoices():
		return errors.New("a choice is out of range")
	}
	for i, step := range p.Steps {
		if !p.validDots(step.Dots) || step.Dense != nil && !p.validDense(step.Dense) {
			return fmt.Errorf("step %d is out of range", i)
		}
	}
	return nil
}

// validExponent leaves room to add many exponents without overflow.
func validExponent(exp int64) bool { return -1<<48 <= exp && exp <= 1<<48 }

// mostCells is the size of the larger of the plan's two memories.
func (p *Plan) mostCells() int32 { return max(p.Slots, int32(len(p.Tables))) }

func weights(numbers []float64) bool {
	var most uint64
	for _, x := range numbers {
		most = max(most, math.Float64bits(x))
	}
	return most < math.Float64bits(math.Inf(1))
}

func (p *Plan) validSlots(slots []uint32) bool {
	var most, lowBits uint32
	for _, slot := range slots {
		most, lowBits = max(most, slot), lowBits|slot
	}
	return lowBits%slotBytes == 0 && most/slotBytes < uint32(p.Slots)
}

func (p *Plan) hasInput(input, card int64) bool {
	return input >= 0 && input < int64(len(p.Cards)) && int64(p.Cards[input]) == card
}

func (p *Plan) validPicks() bool {
	for code := p.Picks; len(code) > 0; code = code[4+3*code[0]:] {
		if len(code) < 4 || code[0] == 0 || int64(code[0]) > int64(len(code)-4)/3 || code[1] == 0 || !p.validSlots(code[2:3]) {
			return false
		}
		cells := (int64(code[1]) + PickChunk - 1) / PickChunk * PickChunk
		end, rows := int64(code[3])+cells, int64(1)
		for in := range slices.Chunk(code[4:4+3*code[0]], 3) {
			end, rows = end+int64(in[1])*int64(in[2]), rows*(int64(in[2])+1)
			if !p.hasInput(int64(in[0]), int64(in[2])) || max(end, rows, rows*int64(code[1])) > int64(len(p.Tables)) {
				return false
			}
		}
		if int64(code[2]/slotBytes)+cells > int64(p.Slots) {
			return false
		}
	}
	return !slices.ContainsFunc(p.Indicators, func(in Indicator) bool {
		return in.Input < 0 || int(in.Input) >= len(p.Cards) || in.Slot < 0 || in.Slot > p.Slots-p.Cards[in.Input]
	})
}

func (p *Plan) validDots(code []uint32) bool {
	for len(code) > 0 {
		if len(code) < 2 || code[0] >= 2*MaxTerms || code[1] == 0 {
			return false
		}
		end := 2 + int64(dotSize(code[0]))*int64(code[1])
		if end > int64(len(code)) || !p.validSlots(code[2:end]) {
			return false
		}
		code = code[end:]
	}
	return true
}

func (p *Plan) validRatios() bool {
	code := p.Ratios
	for _, cells := range p.Outputs {
		if cells < 1 || int(cells) >= len(code) || code[0] != uint32(cells) || !p.validSlots(code[1:1+cells]) {
			return false
		}
		code = code[1+cells:]
	}
	return len(code) == 0 && len(p.Outputs) > 0
}

func (p *Plan) validDense(d *Dense) bool {
	if d.Run < 1 || p.SideBySide && d.A.Table && d.B.Table {
		return false
	}
	// The ends are one past the last cell that the step touches in each table.
	endA, endB, endOut := float64(d.Run), float64(d.Run), float64(d.Run)
	if d.Spread {
		endB = 1
	}
	for _, axis := range slices.Concat(d.Keep, d.Sum) {
		if axis.Size < 2 || axis.A < 0 || axis.B < 0 || axis.Out < 0 || axis.Input != -1 && !p.slices(axis) {
			return false
		}
		last := float64(axis.Size - 1)
		endA, endB, endOut = endA+float64(last*float64(axis.A)), endB+float64(last*float64(axis.B)), endOut+float64(last*float64(axis.Out))
	}
	cells := float64(d.Run) * volume(d.Keep)
	for _, axis := range d.Scrub {
		if !p.slices(axis) || axis.Out < 1 || math.Mod(cells, float64(axis.Size)*float64(axis.Out)) != 0 {
			return false
		}
	}
	return p.holds(d.A, endA) && p.holds(d.B, endB) && p.holds(Operand{Offset: d.Out}, max(endOut, cells)) &&
		volume(d.Sum) <= float64(p.mostCells())
}

// validChoices checks that each choice reads only states that earlier ones set.
func (p *Plan) validChoices() bool {
	sizes := map[int32]int32{}
	for _, c := range p.Choices {
		endA, endB := 1.0, 1.0
		for i, axis := range slices.Concat(c.Known, c.Free) {
			size, set := sizes[axis.Out]
			if axis.Size < 2 || axis.A < 0 || axis.B < 0 || axis.Out < 0 || axis.Out >= p.Chosen ||
				axis.Input != -1 && !p.slices(axis) || set != (i < len(c.Known)) || set && size != axis.Size {
				return false
			}
			sizes[axis.Out] = axis.Size
			endA, endB = endA+float64(float64(axis.Size-1)*float64(axis.A)), endB+float64(float64(axis.Size-1)*float64(axis.B))
		}
		if !p.validView(c.A, endA) || !p.validView(c.B, endB) || volume(c.Free) > float64(p.mostCells())+float64(len(c.A.Slots)+len(c.B.Slots)) {
			return false
		}
	}
	for i, state := range p.BestStates {
		if p.Chosen < 1 || state < 0 || state >= max(1, sizes[int32(i)%p.Chosen]) {
			return false
		}
	}
	if len(p.BestMass) > 0 && (float64(len(p.BestMass)) != p.records() || len(p.BestStates) != len(p.BestMass)*int(p.Chosen)) ||
		slices.ContainsFunc(p.BestMass, func(m Mass) bool { return !weights([]float64{m.Frac}) || !validExponent(m.Exp) }) {
		return false
	}
	return p.Chosen >= 0 && p.Chosen <= MaxSlots && (p.Chosen == 0 || p.Cells() == 1)
}

func (p *Plan) validView(v View, cells float64) bool {
	if len(v.Slots) == 0 {
		return p.holds(v.Operand, cells)
	}
	return v.Operand == Operand{} && cells <= float64(len(v.Slots)) && slices.Min(v.Slots) >= 0 && slices.Max(v.Slots) < p.Slots
}

func (g *Propagation) valid(cards []int32) bool {
	if len(g.Variables) < len(cards) || slices.ContainsFunc(g.Schedule, func(i int32) bool { return i < 0 || int(i) >= len(g.Constraints) }) {
		return false
	}
	for i, v := range g.Variables {
		if v.Card < 1 || v.Card > MaxSlots || i < len(cards) && v.Card != cards[i] || v.Shift < 0 || v.Shift > 30 || v.Width() >= BoxBits || v.Start>>v.Width() != 0 {
			return false
		}
	}
	for _, c := range g.Constraints {
		width := 0
		for _, v := range c.Scope {
			if v < 0 || int(v) >= len(g.Variables) {
				return false
			}
			width += g.Variables[v].Width() + 1
		}
		if width > BoxBits {
			return false
		}
	}
	return true
}

func (p *Plan) slices(axis Axis) bool {
	if g := p.Propagation; g != nil {
		return axis.Input >= 0 && int(axis.Input) < len(g.Variables) && g.Variables[axis.Input].Card == axis.Size
	}
	return p.hasInput(int64(axis.Input), int64(axis.Size))
}

func (p *Plan) holds(o Operand, cells float64) bool {
	size := int(p.Slots)
	if o.Table {
		size = len(p.Tables)
	}
	return o.Offset >= 0 && float64(o.Offset)+cells <= float64(size)
}
