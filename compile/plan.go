// Package compile turns a model and a question into a plan.
//
// [Plan] runs these passes in order:
//
//  1. network.go prunes what cannot affect the answer, and lists the factors.
//  2. search.go finds elimination orders to try, unless a lock supplies one.
//  3. Package tree builds the order's contraction tree.
//  4. graph.go walks the tree up and, for several tables, down again.
//  5. Package emit tabulates, sparsifies and writes the steps.
//
// The same arguments give the same plan, byte for byte.
package compile

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/credence-go/credence/compile/internal/emit"
	"github.com/credence-go/credence/compile/internal/tree"
	"github.com/credence-go/credence/internal/ir"
	"github.com/credence-go/credence/internal/order"
	"github.com/credence-go/credence/internal/plan"
	"github.com/credence-go/credence/model"
)

// Question says what a plan computes, and from what. Variables are indexes into
// the model's, and all belong to its network.
type Question struct {
	Name string
	// Tables lists joint posterior tables, each row-major in the order given.
	Tables [][]int
	// Given lists the plan's inputs, each of which may be observed.
	Given []int
	// Fixed holds states that are known at compile time. None of them is in Given.
	Fixed map[int]int
	// Best, unless empty, lists variables to maximise over once the others are
	// summed out. With no Tables the plan is for a [plan.Ranker], which gives their
	// states in this order. With one table, over other variables, each cell holds
	// the largest product that agrees with it.
	Best []int
	// InputFactors lists the scopes of further row-major tables to multiply in, which
	// [plan.Machine.Advance] takes from its caller. Their variables need no CPD or factor.
	InputFactors [][]int

	// withheld, unless nil, asks for the one table once for each of these groups of
	// Given, without the evidence on that group.
	withheld [][]int
}

// Options configures the compiler. The zero value is a default build.
type Options struct {
	Heuristic order.Heuristic
	// Effort multiplies the steps spent on searching for an order. 0 means 1.
	Effort float64
	// Memory bounds the bytes of a plan and one evaluator. 0 means 2 GiB.
	Memory int64
	// Work lets a study answer a case that does not fit in Memory, exactly, by summing
	// slices that do. It bounds the time on one core, as estimated from the count of
	// operations and so alike on every machine. 0 refuses such a case.
	Work time.Duration
	// Cores is how many cores a study may use for one case. 0 means 1. It changes no bit.
	Cores int
	// Progress, if not nil, is told the share of a case's slices that are done.
	Progress func(done float64)
	// Once says that the plan will run only a few times, so that compiling fast
	// matters more than running fast.
	Once bool
	// Track lists the variables that a program reports at each step of a model with
	// time, in place of [Tracked]. It does not change which states the program takes.
	Track []int
	// Locked holds orders by the name of their question. One whose Structure is
	// not the question's is ignored.
	Locked map[string]order.Named
	// Context, if not nil, cancels the compilation, and a study's long answers, which
	// then return its error.
	Context context.Context

	// plans is how many plans the program has. They share its allowance of tables.
	plans int
}

// Report describes one plan.
type Report struct {
	Name  string
	Order order.Named
	// Graph holds the variables that the question depends on, even if it is too large to plan.
	Graph order.NamedGraph
	// Locked says that the order came from [Options.Locked].
	Locked bool
	// Memory is the bytes that the plan and one evaluator take.
	Memory   int64
	Warnings []string

	// cycles estimates the time of one record.
	cycles float64
}

// Plan compiles a question about a valid model. Past the memory budget it returns
// a [*model.Error] with the code too_large, without allocating that memory.
func Plan(m *model.Model, q Question, opt Options) (*plan.Plan, Report, error) {
	opt = opt.withDefaults()
	report := Report{Name: q.Name}
	if err := opt.Context.Err(); err != nil {
		return nil, report, err
	}
	n, err := newNetwork(Expand(m), q)
	if err != nil {
		return nil, report, err
	}
	report.Graph = order.NamedGraph{Graph: n.moralGraph(), Names: n.names, Last: n.maxed()}
	guard := guard{n, q.Name, opt.Memory}
	if !opt.Once && n.withheld == nil {
		n.domains = n.findDomains()
	}
	problem := n.problem(opt.Once)
	shareTables(&problem.Budget, opt.plans)

	structure := n.structure()
	candidates := []candidate{{order: n.unlock(opt.Locked[q.Name], structure)}}
	var fewestCells []int
	if report.Locked = candidates[0].order != nil; report.Locked {
		report.Order = opt.Locked[q.Name]
	} else {
		best := n.triangulate(opt)
		if err := cmp.Or(opt.Context.Err(), guard.checkClique(best.Largest)); err != nil {
			return nil, report, err
		}
		candidates, best = n.search(problem, best, opt)
		if err := opt.Context.Err(); err != nil {
			return nil, report, err
		}
		report.Order = order.Named{Structure: structure, Width: best.Width, TotalCells: best.Cells}
		fewestCells = best.Order
	}

	p, err := guard.lowerBest(problem, candidates, opt, &report)
	if tooLarge(err) && !opt.Once {
		p, err = guard.lowerToFit(problem, candidates[0].order, fewestCells, opt, &report, err)
	}
	if err != nil {
		return nil, report, err
	}
	p.TabulateBest(problem.TableCells, problem.FoldWork)
	return p, report, nil
}

// planCache lets questions that differ only in name share a plan.
type planCache map[string]cachedPlan

type cachedPlan struct {
	plan   *plan.Plan
	report Report
}

func (c planCache) plan(m *model.Model, q Question, opt Options) (*plan.Plan, Report, error) {
	key := fmt.Sprintf("%v %v %v %v %#v", q.Tables, q.Given, q.Best, q.InputFactors, opt.Locked[q.Name])
	if known, ok := c[key]; ok {
		known.report.Name = q.Name
		return known.plan, known.report, nil
	}
	p, report, err := Plan(m, q, opt)
	if err == nil && len(report.Warnings) == 0 { // which name the question
		c[key] = cachedPlan{p, report}
	}
	return p, report, err
}

func (opt Options) withDefaults() Options {
	opt.Effort, opt.Memory = cmp.Or(opt.Effort, 1), cmp.Or(opt.Memory, ir.DefaultMemory)
	if opt.Context == nil {
		opt.Context = context.Background()
	}
	return opt
}

// lower turns a tree into a plan within the budget, and reports its memory and warnings.
func (g guard) lower(t *tree.Tree, opt Options, report *Report) (p *plan.Plan, err error) {
	if report.Warnings, err = g.checkTree(t); err != nil {
		return nil, err
	}
	if g.withheld != nil {
		// A step that evidence slices would observe an input that is withheld.
		t.Sliced, t.TableCells = nil, min(t.TableCells, withheldTableCells)
	}
	result := g.emit(opt.Context, g.graph(t), emit.Options{Budget: t.Budget, Memory: g.budget})
	if err := opt.Context.Err(); err != nil {
		return nil, err
	}
	report.Memory, report.cycles = result.Memory, result.Cycles
	if result.Plan == nil {
		return nil, g.refuse(float64(result.Memory), largest(t).Vars)
	}
	g.setRange(result.Plan)
	return result.Plan, result.Plan.Validate()
}
