package emit

import (
	"slices"

	"github.com/credence-go/credence/internal/plan"
)

// choice undoes one maximising node: it finds which term was the largest.
type choice struct {
	node  *Node
	views [2]view
}

// view is a node's table as the run leaves it: a block, or else the value of each cell.
type view struct {
	layout []int32
	block  *block
	refs   []ref
}

// trace lists the choices from the root down, so that each knows its node's states.
func (e *emitter) trace() {
	if e.Chosen == nil {
		return
	}
	for i := range slices.Backward(e.Nodes) {
		if n := &e.Nodes[i]; n.Max {
			e.choices = append(e.choices, choice{n, [2]view{e.view(&e.tensors[n.A]), e.view(&e.tensors[n.B])}})
		}
	}
}

func (e *emitter) view(t *tensor) view {
	if t.refs != nil && !t.dense && (t.table == nil || len(t.table.rows) > 0) {
		return view{layout: t.vars, refs: t.refs}
	}
	b := e.operand(t, nil)
	return view{layout: b.layout, block: b}
}

func (p *placer) writeChoices() {
	position, inputOf := make([]int32, len(p.Cards)), slices.Repeat([]int32{-1}, len(p.Cards))
	for i, v := range p.Chosen {
		position[v] = int32(i)
	}
	for input, v := range p.Inputs {
		inputOf[v] = int32(input)
	}
	if p.Sliced != nil {
		copy(inputOf, p.Slicers)
	}
	p.plan.Chosen = int32(len(p.Chosen))
	for _, c := range p.choices {
		a, b := c.views[0], c.views[1]
		axes := func(vars []int32) (list []plan.Axis) {
			for _, v := range vars {
				list = append(list, plan.Axis{Size: int32(p.cards[v]), A: p.stride(a.layout, v), B: p.stride(b.layout, v), Out: position[v], Input: inputOf[v]})
			}
			return list
		}
		p.plan.Choices = append(p.plan.Choices, plan.Choice{
			A: p.writeView(a), B: p.writeView(b), Known: axes(c.node.Vars), Free: axes(without(p.scope(c.node), c.node.Vars)),
		})
	}
}

func (p *placer) writeView(v view) plan.View {
	if v.block != nil {
		return plan.View{Operand: v.block.operand()}
	}
	return plan.View{Slots: p.slotsOf(v.refs)}
}
