package compile

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"slices"

	"github.com/credence-go/credence/internal/formula"
	"github.com/credence-go/credence/internal/ir"
	"github.com/credence-go/credence/internal/schema"
	"github.com/credence-go/credence/model"
)

// Tracked returns the variables that a build of m reports at each step: those of
// its queries or, if it has none, the hidden ones, or else the whole network.
func Tracked(m *model.Model) []int {
	var of []int
	seen := make([]bool, len(m.Vars))
	for _, q := range m.Queries {
		for _, v := range q.Of {
			if !seen[v] {
				of, seen[v] = append(of, v), true
			}
		}
	}
	if len(of) == 0 {
		of = slices.DeleteFunc(m.Network(), func(v int) bool { return m.Vars[v].Input != schema.Hidden })
	}
	if len(of) == 0 {
		return m.Network()
	}
	return of
}

// addTracking ends a program's queries, and their reports, with those that track
// m. It adds none for a model without time, or to a program that is asked nothing.
func addTracking(spec *ir.Program, reports []Report, m *model.Model, questions []Question, opt Options) ([]Report, error) {
	if len(spec.Queries) == 0 && spec.Decision == nil && len(opt.Track) == 0 || len(m.Interface()) == 0 {
		return reports, nil
	}
	of := opt.Track
	if len(of) == 0 {
		of = Tracked(m)
	}
	if spec.Decision != nil {
		if err := addLater(spec, m, questions, opt); err != nil {
			return nil, err
		}
	}
	specs, more, err := planTracking(m, of, opt)
	spec.Queries, spec.Dynamics = append(spec.Queries, specs...), dynamics(m)+structure(m)
	return append(reports, more...), err
}

// addLater plans each question for posteriors again, for any step but the first,
// so that a tracker can decide.
func addLater(spec *ir.Program, m *model.Model, questions []Question, opt Options) error {
	later, before := m.Later()
	for _, q := range questions {
		if len(q.Best) > 0 || len(q.InputFactors) > 0 {
			continue
		}
		q.Name, q.InputFactors = ir.LaterPrefix+q.Name, [][]int{before}
		p, _, err := Plan(later, q, opt)
		if err != nil {
			return err
		}
		query, err := q.spec(later, p)
		if err != nil {
			return err
		}
		query.InputFactors, query.Internal = [][]int{m.Interface()}, true
		spec.Queries = append(spec.Queries, query)
	}
	return nil
}

// planTracking plans each of [ir.TrackSteps]. A best path can need far more
// memory than a filter, so past the budget only its plans are left out.
func planTracking(m *model.Model, of []int, opt Options) (specs []ir.Query, reports []Report, err error) {
	later, before := m.Later()
	given, carried := networkInputs(m), m.Interface()
	stored, needed := ir.TrackSteps(given, carried, carried, of), 0
	for i, step := range ir.TrackSteps(given, carried, before, of) {
		network := m
		if step.Later {
			network = later
		}
		question := Question{Name: step.Name, Tables: step.Tables, Given: given, Best: step.Best, InputFactors: step.InputFactors}
		p, report, err := Plan(network, question, opt)
		if tooLarge(err) && step.ForPath {
			reports[0].Warnings = append(reports[0].Warnings, "the best path is left out: "+err.Error())
			return specs[:needed], reports[:needed], nil
		}
		if err != nil {
			return nil, nil, err
		}
		stored[i].Plan = p
		if stored[i].Formulas, err = formulasOf(network, question); err != nil {
			return nil, nil, err
		}
		if specs, reports = append(specs, stored[i].Query), append(reports, report); !step.ForPath {
			needed++
		}
	}
	return specs, reports, nil
}

// structure digests what a tracking state depends on: the network's variables,
// states, bins and parents. Hosts store it, so what goes into it must not change.
func structure(m *model.Model) string {
	h := sha256.New()
	for _, v := range m.Network() {
		variable := &m.Vars[v]
		fmt.Fprintf(h, "%q%q%v%q%q", variable.Name, variable.States, variable.Bins,
			parentNames(m, variable.CPD), parentNames(m, variable.Transition))
	}
	return string(h.Sum(nil)[:16])
}

// parentNames returns the sorted names of the parents in a distribution, which may be nil.
func parentNames(m *model.Model, cpd *model.CPD) (names []string) {
	if cpd == nil {
		return nil
	}
	for _, parent := range cpd.Parents {
		if parent < 0 {
			names = append(names, schema.PrevPrefix+m.Vars[model.Prev(parent)].Name)
		} else {
			names = append(names, m.Vars[parent].Name)
		}
	}
	slices.Sort(names)
	return names
}

// dynamics digests the distributions too. The states of a program of format 1
// carry it, so what goes into it must not change either.
func dynamics(m *model.Model) string {
	h := sha256.New()
	for _, v := range m.Network() {
		variable := &m.Vars[v]
		fmt.Fprintf(h, "%q%q%v", variable.Name, variable.States, variable.Bins)
		digestCPD(h, m, variable.CPD)
		digestCPD(h, m, variable.Transition)
	}
	return string(h.Sum(nil)[:16])
}

func digestCPD(h hash.Hash, m *model.Model, cpd *model.CPD) {
	if cpd == nil {
		return
	}
	for _, parent := range cpd.Parents {
		fmt.Fprintf(h, "%t%q", parent < 0, m.Vars[max(parent, model.Prev(parent))].Name)
	}
	fmt.Fprintf(h, "(%d %d)", len(cpd.P), len(cpd.Causes))
	_ = binary.Write(h, binary.LittleEndian, cpd.P) // a hash never fails
	if cpd.ReadsRecord() {
		digestFormula(h, m, cpd.Cells)
	}
	for i := range cpd.Causes {
		digestCPD(h, m, &cpd.Causes[i])
	}
}

// digestFormula goes by names, so that the order of declarations does not count.
func digestFormula(h hash.Hash, m *model.Model, cells []*formula.Expr) {
	var graph formula.Graph
	roots := graph.Add(cells...)
	for _, e := range graph.Nodes {
		fmt.Fprintf(h, "%d %d %d %q", e.Op.Number, e.Type, e.Value.Status, e.Value.Text)
		if e.Type != formula.Text {
			fmt.Fprint(h, e.Value.Bits)
		}
		if len(e.Args) == 0 && len(e.Reads()) > 0 {
			v := &m.Vars[max(e.Var, model.Prev(e.Var))]
			fmt.Fprintf(h, "%t%q%q%v", e.Var < 0, v.Name, v.States, v.Bins)
		}
		for _, arg := range e.Args {
			fmt.Fprintf(h, " %d", graph.Index(arg))
		}
		fmt.Fprintln(h)
	}
	for _, root := range roots {
		fmt.Fprintf(h, " %d", graph.Index(root))
	}
}
