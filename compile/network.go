package compile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/credence-go/credence/internal/mistake"
	"github.com/credence-go/credence/model"
)

// network is the part of a model that one question depends on, as a product of
// factors. Its variables are numbered in order of name. No scope holds a
// variable with only one state.
type network struct {
	names []string
	cards []int
	// origin is the model's variable behind each of these.
	origin []int
	model  *model.Model
	// local is the number here of each of the model's variables, or -1.
	local []int32
	fixed map[int]int

	factors      []factor
	inputs       []int32
	tables       [][]int32
	inputFactors [][]int32
	best         []int32
	withheld     [][]int32
	// tableLeaves holds, if there are several tables, the leaf that stands for each.
	tableLeaves []int32
	// recompute makes the pass down compute most messages of the pass up again, in place of keeping them.
	recompute bool
	// domains is nil unless a plan may propagate each record's evidence.
	domains *domains
	// shift is the power of two by which the factors were divided.
	shift int64
}

// factor is a row-major table of numbers in [0, 1]. It has no data if each slice of a case brings its own.
type factor struct {
	scope []int32
	data  []float64
}

func newNetwork(m *model.Model, q Question) (*network, error) {
	if err := checkQuestion(m, q); err != nil {
		return nil, err
	}
	n := &network{model: m, fixed: q.Fixed, local: slices.Repeat([]int32{-1}, len(m.Vars))}
	kept := relevant(m, q)
	slices.SortFunc(kept, func(v, w int) int { return cmp.Compare(m.Vars[v].Name, m.Vars[w].Name) })
	n.origin, n.names = kept, m.Names(kept)
	for i, v := range kept {
		n.local[v], n.cards = int32(i), append(n.cards, len(m.Vars[v].States))
	}
	for _, v := range kept {
		if cpd := m.Vars[v].CPD; cpd != nil && !cpd.ReadsRecord() {
			n.addFactor(append(n.locals(cpd.Parents), n.local[v]), cpd.P)
		}
	}
	for _, f := range m.Factors {
		n.addWeights(n.locals(f.Over), f.Weights)
	}
	n.inputs, n.best = n.locals(q.Given), n.locals(q.Best)
	for _, scope := range q.InputFactors {
		n.inputFactors = append(n.inputFactors, n.varying(n.locals(scope)))
	}
	for _, group := range q.withheld {
		n.withheld = append(n.withheld, n.locals(group))
	}
	for _, table := range q.Tables {
		n.tables = append(n.tables, n.varying(n.locals(table)))
	}
	if len(n.tables) == 0 {
		n.tables = [][]int32{nil}
	}
	n.addFixedTargets()
	return n, n.addFormulas(q)
}

func checkQuestion(m *model.Model, q Question) error {
	inNetwork, lastList := members(len(m.Vars), m.Network()), make([]int, len(m.Vars))
	observed := slices.Concat(q.Given, slices.Sorted(maps.Keys(q.Fixed)))
	for _, v := range slices.Concat(q.InputFactors...) {
		if _, fixed := q.Fixed[v]; fixed || v < 0 || v >= len(m.Vars) {
			return &model.Error{Code: mistake.Invalid, Message: fmt.Sprintf("variable number %d cannot be in an input factor", v)}
		}
		inNetwork[v] = len(m.Vars[v].States) > 0
	}
	tables := q.Tables
	if len(q.Best) > 0 {
		if len(tables) > 1 {
			return &model.Error{Code: mistake.Invalid, Message: "a question that maximises has at most one table"}
		}
		tables = [][]int{append(slices.Concat(tables...), q.Best...)}
	}
	for i, list := range slices.Concat([][]int{observed}, tables, q.InputFactors) {
		for _, v := range list {
			if v < 0 || v >= len(m.Vars) {
				return &model.Error{Code: mistake.UnknownVariable, Message: fmt.Sprintf("there is no variable number %d", v)}
			}
			fault := func(code, text string) error {
				return &model.Error{Code: code, Variable: m.Vars[v].Name, Message: fmt.Sprintf("%q %s", m.Vars[v].Name, text)}
			}
			switch state, fixed := q.Fixed[v]; {
			case !inNetwork[v]:
				return fault(mistake.UnknownVariable, "has no distribution, so it can be neither asked about nor observed")
			case lastList[v] == i+1:
				return fault(mistake.Duplicate, "is listed twice")
			case fixed && (state < 0 || state >= len(m.Vars[v].States)):
				return fault(mistake.UnknownState, fmt.Sprintf("has no state number %d", state))
			}
			lastList[v] = i + 1
		}
	}
	return nil
}

// relevant returns the variables that are asked about, observable or in a factor,
// with their ancestors. Summing out any other gives 1.
func relevant(m *model.Model, q Question) []int {
	stack := slices.AppendSeq(slices.Concat(slices.Concat(q.Tables...), slices.Concat(q.InputFactors...), q.Given, q.Best), maps.Keys(q.Fixed))
	for _, f := range m.Factors {
		stack = append(stack, f.Over...)
	}
	var kept []int
	for seen := make([]bool, len(m.Vars)); len(stack) > 0; {
		v := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[v] {
			continue
		}
		seen[v], kept = true, append(kept, v)
		if cpd := m.Vars[v].CPD; cpd != nil {
			stack = append(stack, cpd.Parents...)
		}
	}
	return kept
}

func (n *network) locals(vars []int) []int32 {
	list := make([]int32, len(vars), len(vars)+1)
	for i, v := range vars {
		list[i] = n.local[v]
	}
	return list
}

func (n *network) namesOf(vars []int) []string {
	names := make([]string, len(vars))
	for i, v := range vars {
		names[i] = n.names[v]
	}
	return names
}

// varying drops the variables that have only one state.
func (n *network) varying(vars []int32) []int32 {
	return slices.DeleteFunc(vars, func(v int32) bool { return n.cards[v] == 1 })
}

// fixedState returns the state of a variable that is known at compile time.
func (n *network) fixedState(v int32) (state int, ok bool) {
	state, ok = n.fixed[n.origin[v]]
	return state, ok
}

// addFactor adds the slice of a table that agrees with the fixed states.
func (n *network) addFactor(scope []int32, data []float64) {
	inner := len(data)
	scope = slices.DeleteFunc(scope, func(v int32) bool {
		inner /= n.cards[v]
		state, fixed := n.fixedState(v)
		if fixed {
			slice := make([]float64, 0, len(data)/n.cards[v])
			for at := state * inner; at < len(data); at += inner * n.cards[v] {
				slice = append(slice, data[at:at+inner]...)
			}
			data = slice
		}
		return fixed || n.cards[v] == 1
	})
	n.factors = append(n.factors, factor{scope, data})
}

// addFixedTargets gives each fixed variable that is asked about its certain state.
func (n *network) addFixedTargets() {
	asked := n.varying(append(slices.Concat(n.tables...), n.best...))
	slices.Sort(asked)
	for _, v := range slices.Compact(asked) {
		if state, ok := n.fixedState(v); ok {
			n.addCertainty(v, state)
		}
	}
}

// addCertainty adds a factor that leaves v only one state.
func (n *network) addCertainty(v int32, state int) {
	if n.cards[v] > 1 {
		data := make([]float64, n.cards[v])
		data[state] = 1
		n.factors = append(n.factors, factor{[]int32{v}, data})
	}
}
