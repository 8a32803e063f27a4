package compile_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/credence-go/credence/compile"
	"github.com/credence-go/credence/internal/ir"
	"github.com/credence-go/credence/internal/order"
	"github.com/credence-go/credence/internal/plan"
	"github.com/credence-go/credence/model"
	"github.com/credence-go/credence/runtime"
)

func TestAPlanGivesUpSpeedToFitItsBudget(t *testing.T) {
	for name, m := range map[string]*model.Model{"tables": banded(30, 5, 1), "propagation": averaging(5, 2)} {
		q, opt := allMarginals(m), compile.Options{Effort: 0.01}
		roomy, report := mustPlan(t, m, q, opt)
		least, reference := roomy, plan.NewMachine(roomy)
		// Each budget is just too small for the plan before.
		for {
			opt.Memory, opt.Locked = report.Memory-1, nil
			p, tighter, err := compile.Plan(m, q, opt)
			if err != nil {
				break
			}
			if least, report = p, tighter; report.Memory > opt.Memory {
				t.Fatalf("%s: %d bytes, in a budget of %d", name, report.Memory, opt.Memory)
			}
			machine, got, want := plan.NewMachine(p), make([]float64, p.Cells()), make([]float64, p.Cells())
			for _, record := range sampleRecords(m, 4, 0.3) {
				machine.Run(record, got)
				reference.Run(record, want)
				if !slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }) {
					t.Fatalf("%s: other answers within %d bytes", name, opt.Memory)
				}
			}
			opt.Locked = map[string]order.Named{q.Name: report.Order}
			locked, _ := mustPlan(t, m, q, opt)
			a, _ := p.AppendBinary(nil)
			if b, _ := locked.AppendBinary(nil); !bytes.Equal(a, b) {
				t.Errorf("%s: a locked build differs within %d bytes", name, opt.Memory)
			}
		}
		if least.Propagation != nil || len(least.Tables) >= len(roomy.Tables) {
			t.Errorf("%s: the least plan is not lean", name)
		}
	}
}

func TestAProgramLoadsWithoutCachesThatDoNotFit(t *testing.T) {
	for name, m := range map[string]*model.Model{"answers": banded(5, 2, 1), "shelf": averaging(5, 0)} {
		roomy, _, err := compile.Build(m, []compile.Question{{Name: "all", Tables: ir.Marginals(m.Network()), Given: m.Network()}}, nil, compile.Options{Effort: 0.01})
		if err != nil {
			t.Fatal(err)
		}
		data, err := roomy.MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		demand, _ := ir.Of(roomy).Queries[0].Plan.Demand()
		tight, err := runtime.LoadWithin(data, int64(demand)-1)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		q := tight.Queries()[0]
		with, without := roomy.Queries()[0].NewEvaluator(), q.NewEvaluator()
		got, want := make([]float64, q.Cells()), make([]float64, q.Cells())
		for _, record := range sampleRecords(m, 8, 0.3) {
			if _, err := with.Run(record, want); err != nil {
				t.Fatal(err)
			}
			if _, err := without.Run(record, got); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s: other bits for %v, or %v", name, record, err)
			}
		}
		record := sampleRecords(m, 1, 0.5)[0]
		if allocs := testing.AllocsPerRun(1, func() { _, err = without.Run(record, got) }); allocs != 0 || err != nil {
			t.Errorf("%s: %v allocations, or %v", name, allocs, err)
		}
	}
}
