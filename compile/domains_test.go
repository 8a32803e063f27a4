package compile_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	goruntime "runtime"
	"slices"
	"testing"

	"github.com/credence-go/credence/compile"
	"github.com/credence-go/credence/dsl"
	"github.com/credence-go/credence/internal/plan"
	"github.com/credence-go/credence/internal/testdir"
	"github.com/credence-go/credence/model"
)

// averaging is a Bayesian network in which each variable lies near the mean of its parents, which are
// among those just before it. So evidence rules out states far away. The first has the given states.
func averaging(firstStates int, seed uint64) *model.Model {
	const vars, window = 24, 9
	m, r := new(model.Model), rand.New(rand.NewPCG(seed, 6))
	for v := range vars {
		variable, rows, near := model.Variable{Name: fmt.Sprint("v", v), CPD: new(model.CPD)}, 1, min(v, window)
		for state := range []int{firstStates, 4 + r.IntN(5)}[min(v, 1)] {
			variable.States = append(variable.States, fmt.Sprint("s", state))
		}
		cpd, card := variable.CPD, len(variable.States)
		for _, back := range r.Perm(near)[:min(near, 3, r.IntN(12))] {
			cpd.Parents, rows = append(cpd.Parents, v-1-back), rows*len(m.Vars[v-1-back].States)
		}
		for row := range rows {
			mean, weights, total := 0.0, make([]float64, card), 0.0
			for _, parent := range slices.Backward(cpd.Parents) {
				states := len(m.Vars[parent].States)
				mean, row = mean+float64(row%states)/float64((states-1)*len(cpd.Parents)), row/states
			}
			for state := range weights {
				if rows == 1 || math.Abs(float64(state)-float64(mean*float64(card-1))) < 1 {
					weights[state] = 0.1 + r.Float64()
					total += weights[state]
				}
			}
			for _, x := range weights {
				cpd.P = append(cpd.P, x/total)
			}
		}
		m.Vars = append(m.Vars, variable)
	}
	return m
}

// eachPropagatingPlan calls check with a plan, the same plan with its propagation taken out, and some records.
// A third of those have a state changed, so that many are impossible.
func eachPropagatingPlan(t *testing.T, ask func(*compile.Question), check func(m *model.Model, q compile.Question, with, without *plan.Plan, records [][]int32)) {
	t.Helper()
	narrowedHidden := false
	for seed, firstStates := range []int{5, 90, 7} {
		m := averaging(firstStates, uint64(seed))
		q := allMarginals(m)
		q.Given = slices.DeleteFunc(q.Given, func(v int) bool { return seed > 0 && v%3 != 2 })
		ask(&q)
		with, _ := mustPlan(t, m, q, compile.Options{Effort: 0.01})
		without, _ := mustPlan(t, m, q, compile.Options{Effort: 0.01})
		if with.Propagation == nil {
			t.Fatalf("seed %d: the plan propagates nothing", seed)
		}
		narrowedHidden = narrowedHidden || int(slices.Max(with.SlicedVariables())) >= len(q.Given)
		without.Propagation.Schedule = nil
		for i, v := range without.Propagation.Variables {
			without.Propagation.Variables[i].Start = 1<<v.Width() - 1
		}
		var records [][]int32
		for i, world := range sampleRecords(m, 12, 0.4) {
			var record []int32
			for _, v := range q.Given {
				record = append(record, world[v])
			}
			if i%3 == 0 {
				record[i%len(record)] = 0
			}
			records = append(records, record)
		}
		check(m, q, with, without, records)
	}
	if !narrowedHidden {
		t.Error("no plan slices a hidden variable")
	}
}

func TestPropagationChangesNoBit(t *testing.T) {
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(2))
	impossible := 0
	for _, ask := range []func(*compile.Question){func(*compile.Question) {}, func(q *compile.Question) { q.Tables = [][]int{{12, 15}} }} {
		eachPropagatingPlan(t, ask, func(_ *model.Model, _ compile.Question, with, without *plan.Plan, records [][]int32) {
			machine, shared, whole := plan.NewMachine(with), plan.NewMachine(with), plan.NewMachine(without)
			shared.UseCores(2)
			got, want := make([]float64, with.Cells()), make([]float64, with.Cells())
			weights := slices.Repeat([][]float64{slices.Repeat([]float64{0.5, 0, 3}, 30)}, len(with.Cards))
			for i, record := range records {
				if i%4 == 1 {
					record[i%len(record)] = plan.Weighted
				}
				mass := whole.RunWeighted(record, weights, want)
				if mass.Frac == 0 {
					impossible++
				}
				for name, run := range map[string]func() plan.Mass{
					"plain":  func() plan.Mass { return machine.RunWeighted(record, weights, got) },
					"wide":   func() plan.Mass { return machine.RunWide(record, weights, nil, got, nil) },
					"shared": func() plan.Mass { return shared.RunWeighted(record, weights, got) },
				} {
					if run().Compare(mass) != 0 || !slices.Equal(got, want) {
						t.Fatalf("a %s run of %v differs from one that skips nothing", name, record)
					}
				}
			}
			if allocs := testing.AllocsPerRun(2, func() { machine.Run(records[2], got) }); allocs != 0 {
				t.Errorf("%v allocations", allocs)
			}
		})
	}
	if impossible == 0 {
		t.Error("no record was impossible")
	}
}

func TestPropagatingPlansAgreeWithOneOffPlans(t *testing.T) {
	eachPropagatingPlan(t, func(*compile.Question) {}, func(m *model.Model, q compile.Question, with, _ *plan.Plan, records [][]int32) {
		one, _ := mustPlan(t, m, q, compile.Options{Once: true})
		machine, other, got, want := plan.NewMachine(with), plan.NewMachine(one), make([]float64, with.Cells()), make([]float64, with.Cells())
		for _, record := range records {
			if !near(machine.Run(record, got).Float(), other.Run(record, want).Float()) || !slices.EqualFunc(got, want, near) {
				t.Fatalf("the plans disagree on %v", record)
			}
		}
	})
}

func TestPropagationChangesNoRanking(t *testing.T) {
	const k = 5
	best := func(q *compile.Question) { q.Tables, q.Best = nil, slices.Concat(q.Tables...) }
	eachPropagatingPlan(t, best, func(_ *model.Model, q compile.Question, with, without *plan.Plan, records [][]int32) {
		ranker, whole := plan.NewRanker(with, k), plan.NewRanker(without, k)
		got, want, gotMass, wantMass := make([]int32, k*len(q.Best)), make([]int32, k*len(q.Best)), make([]plan.Mass, k), make([]plan.Mass, k)
		for _, record := range records {
			if ranker.Run(record, nil, nil, got, gotMass) != whole.Run(record, nil, nil, want, wantMass) || !slices.Equal(got, want) || !slices.Equal(gotMass, wantMass) {
				t.Fatalf("the ranking of %v differs from one that skips nothing", record)
			}
		}
	})
}

func TestAForgedPropagationIsRefusedOrSafe(t *testing.T) {
	m := averaging(5, 0)
	p, _ := mustPlan(t, m, allMarginals(m), compile.Options{Effort: 0.01})
	stored, _ := p.AppendBinary(nil)
	p.Propagation = nil
	steps, _ := p.AppendBinary(nil)
	r, records, out, loaded := rand.New(rand.NewPCG(1, 8)), sampleRecords(m, 2, 0.4), make([]float64, p.Cells()), 0
	const trials = 100
	for range trials {
		// The variables and the schedule come first, and matter most.
		at := len(steps) + r.IntN(1+r.IntN(len(stored)-len(steps)))
		old := stored[at]
		stored[at] = []byte{0, 1, 0xff, old + 1, old ^ 0x40}[r.IntN(5)]
		if forged, err := plan.Decode(stored); err == nil {
			loaded++
			machine := plan.NewMachine(forged)
			machine.Run(records[0], out)
			machine.RunWide(records[1], nil, nil, out, nil)
		}
		stored[at] = old
	}
	if loaded == 0 || loaded == trials {
		t.Errorf("%d of %d forgeries loaded", loaded, trials)
	}
}

// Propagation makes a large product of constant tables look cheap, though each record may read it from memory.
func TestASearchFoldsNoHugeTables(t *testing.T) {
	if testing.Short() {
		t.Skip("searches a large network")
	}
	m, _, err := dsl.Open(testdir.Shared(t, "data/networks/diabetes.bif.gz"))
	if err != nil {
		t.Fatal(err)
	}
	written := 0
	for _, v := range m.Vars {
		written += len(v.CPD.P)
	}
	if p, _ := mustPlan(t, m, allMarginals(m), compile.Options{Effort: 0.1}); len(p.Tables) > 4*written {
		t.Errorf("the plan has %d cells of tables, for a model of %d", len(p.Tables), written)
	}
}
