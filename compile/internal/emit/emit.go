// Package emit lowers a graph of table contractions to a plan.
//
// The passes, one to a file: regroup joins tables that a message meets in turn;
// fold computes what it can at compile time; each remaining node becomes either
// sparse dots or a dense step, whichever is cheaper; layout chooses the axis order of the
// latter, and anneal improves on that; schedule drops what is dead and orders the rest;
// place assigns memory and writes the plan.
package emit

import (
	"context"
	"math"
	"slices"

	"github.com/credence-go/credence/compile/internal/tree"
	"github.com/credence-go/credence/internal/cost"
	"github.com/credence-go/credence/internal/plan"
)

// Graph lists tables, each after those that it is computed from.
type Graph struct {
	Cards []int
	// Inputs holds the variable of each of the plan's inputs.
	Inputs  []int32
	Nodes   []Node
	Outputs []Output
	// Chosen, unless nil, lists the variables whose best states the plan finds.
	Chosen []int32
}

// Kind says where a node's numbers come from.
type Kind uint8

// The kinds of node.
const (
	// Constant nodes hold Data, row-major in the order of Layout.
	Constant Kind = iota
	// Evidence nodes hold the weights of the states of input number A.
	Evidence
	// InputFactor nodes hold a table from the caller, row-major in the order of Layout.
	InputFactor
	// Product nodes multiply nodes A and B, and sum out what is not in Vars.
	Product
)

// Node is one table. Its variables are ascending, and each has several states.
type Node struct {
	Kind   Kind
	Vars   []int32
	Layout []int32
	Data   []float64
	A, B   int32
	// Max makes a product keep the largest term in place of the sum.
	Max bool
	// Support, unless negative, is a node in whose zeros this one does not matter.
	Support int32
}

// Output is a node to be normalised, with its variables in the order wanted.
type Output struct {
	Node   int32
	Layout []int32
}

// Options bounds what [Plan] may spend.
type Options struct {
	tree.Budget
	// Memory bounds the bytes of the plan and one machine.
	Memory int64
	// Slicers, unless nil, holds the number of each variable in a [plan.Propagation], which
	// the caller adds to the plan, or -1 for one that it seldom narrows.
	Slicers []int32
}

// Result is a plan and what it takes. Plan is nil if Memory is past the bound.
type Result struct {
	Plan *plan.Plan
	// Memory is in bytes, and Cycles estimates the time for one record.
	Memory int64
	Cycles float64
}

type emitter struct {
	*Graph
	Options
	// cards extends Cards with one variable for each input, whose states are
	// the rows of a table: missing, and then the input's states.
	cards []int
	// inputOf is the input that slices each variable, or -1.
	inputOf []int32
	tensors []tensor
	circuit circuit
	blocks  []*block
	steps   []denseStep
	columns []column
	one     *block
	choices []choice
	// work is the multiply-adds that are left for run time.
	work float64
	// distance is [cost.Distance] if the plan is sliced. Otherwise a batch shares its dots, and it is 1.
	distance float64
}

// tensor is what is known of a node while it is lowered.
type tensor struct {
	vars   []int32
	cells  float64
	needed bool
	// table is set if the node was computed at compile time.
	table *table
	// refs holds the value of each cell, row-major in the order of vars.
	refs []ref
	// zeros marks, in the same order, cells of a dense result known to be 0.
	zeros []bool
	// likely, unless 0, is what likelyDensity found.
	likely float64
	// blocks holds the node in the layouts that dense steps asked for. If dense
	// is set, the first of them is the original.
	blocks []*block
	dense  bool
	users  []int32
	// life weighs, for each variable, the later work in which it survives.
	life []float64
	// choices holds the best ways to compute a large node, whatever its operands' layouts.
	choices []layoutChoice
	// run is that of a dense step. If settled is set, choices holds the only way to compute the node.
	run     []int32
	settled bool
	// rearranging, unless 0, is the cost of a step that changes the node's layout.
	rearranging float64
}

// Plan lowers the graph. The caller sets the plan's Shift, Floor and Least.
// If ctx ends first, the result is zero.
func Plan(ctx context.Context, g *Graph, opt Options) Result {
	e := &emitter{Graph: g, Options: opt, cards: slices.Clone(g.Cards)}
	for _, v := range g.Inputs {
		e.cards = append(e.cards, g.Cards[v]+1)
	}
	g = e.regroup()
	e.Graph, e.tensors = g, make([]tensor, len(g.Nodes))
	for i, n := range g.Nodes {
		e.tensors[i].vars, e.tensors[i].cells = n.Vars, e.volume(n.Vars)
	}
	e.circuit.init()
	e.fold(ctx)
	if ctx.Err() != nil {
		return Result{}
	}
	e.findUsers()
	e.chooseSlicing()
	e.lookAhead()
	for i := range g.Nodes {
		if t := &e.tensors[i]; t.needed && t.table == nil {
			e.lower(&g.Nodes[i], t)
			t.likely = 0 // its zeros are known only now
		}
		if ctx.Err() != nil {
			return Result{}
		}
	}
	if e.annealRuns(ctx) {
		e.lowerAgain()
	}
	outputs := make([][]ref, len(g.Outputs))
	for i, out := range g.Outputs {
		t := &e.tensors[out.Node]
		outputs[i] = arrange(e, e.symbolic(t), t.vars, out.Layout)
	}
	e.trace()
	return e.place(e.schedule(outputs))
}

// findUsers marks what the outputs need at run time, and who reads it.
func (e *emitter) findUsers() {
	for _, out := range e.Outputs {
		e.tensors[out.Node].needed = true
	}
	for i, n := range slices.Backward(e.Nodes) {
		if t := &e.tensors[i]; t.needed && t.table == nil && n.Kind == Product {
			for _, operand := range []*tensor{&e.tensors[n.A], &e.tensors[n.B]} {
				operand.needed, operand.users = true, append(operand.users, int32(i))
				e.extendLife(operand, t, e.volume(e.scope(&n)))
			}
		}
	}
}

// chooseSlicing lets evidence slice dense steps if that saves enough to make up
// for batches that cannot then run side by side.
func (e *emitter) chooseSlicing() {
	whole, saved := 0.0, 0.0
	for i := range e.Nodes {
		if n, t := &e.Nodes[i], &e.tensors[i]; t.needed && t.table == nil && n.Kind == Product {
			scope := e.scope(n)
			work := e.volume(scope)
			if whole += work; work >= cost.SlicedWork {
				saved += work - e.slicedVolume(scope)
			}
		}
	}
	e.work, e.distance = whole, 1
	e.inputOf = slices.Repeat([]int32{-1}, len(e.cards))
	if saved <= whole/5 {
		e.Sliced = nil
		return
	}
	e.distance = cost.Distance(whole)
	for input, v := range e.Inputs {
		e.inputOf[v] = int32(input)
	}
	copy(e.inputOf, e.Slicers)
}

// lower emits one node as dots or as a dense step.
func (e *emitter) lower(n *Node, t *tensor) {
	switch n.Kind {
	case Evidence:
		t.blocks, t.dense = []*block{e.newBlock(block{layout: t.vars, source: fromIndicator, index: n.A})}, true
		return
	case InputFactor:
		t.blocks, t.dense = []*block{e.newBlock(block{layout: n.Layout, source: fromCaller})}, true
		return
	}
	a, b := &e.tensors[n.A], &e.tensors[n.B]
	work := e.volume(e.scope(n))
	if work <= cost.SmallWork {
		e.expand(n, t, math.Inf(1))
		return
	}
	choice := e.layoutChoices(t, a, b)[0]
	if work > e.DotWork || len(e.circuit.terms) > mostTerms || !e.expand(n, t, choice.cycles) {
		e.contract(t, a, b, choice, n.Max)
	}
}

// scope returns every variable of a product's operands.
func (e *emitter) scope(n *Node) []int32 {
	return tree.Union(nil, e.Nodes[n.A].Vars, e.Nodes[n.B].Vars)
}
