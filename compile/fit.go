package compile

import (
	"slices"

	"github.com/credence-go/credence/compile/internal/tree"
	"github.com/credence-go/credence/internal/plan"
)

// leanTableCells bounds each table that a lean plan computes at compile time.
const leanTableCells = 64

// lowerToFit gives up speed for memory, once the plan of the fastest order has been refused. It tries the order
// with the fewest cells, which may be nil, and then a lean plan of each. An order is tried lean only after it
// has been tried as usual, so a locked build comes to the same plan. If none fits, the refusal is that of the smallest.
func (g guard) lowerToFit(usual *tree.Problem, fastest, fewestCells []int, opt Options, report *Report, refusal error) (*plan.Plan, error) {
	orders := [][]int{fastest}
	if fewestCells != nil && !slices.Equal(fewestCells, fastest) {
		orders = append(orders, fewestCells)
	}
	try := func(p *tree.Problem, orders [][]int) (*plan.Plan, error) {
		for _, sequence := range orders {
			attempt := *report
			attempt.Memory = 0
			lowered, err := g.lowerOrder(p, sequence, opt, &attempt)
			if !tooLarge(err) {
				*report = attempt
				return lowered, err
			}
			if 0 < attempt.Memory && attempt.Memory < report.Memory {
				report.Memory, refusal = attempt.Memory, err
			}
		}
		return nil, refusal
	}
	if p, err := try(usual, orders[1:]); !tooLarge(err) {
		return p, err
	}
	g.domains = nil
	lean := g.problem(false)
	lean.TableCells, lean.ConstantCells = min(usual.TableCells, leanTableCells), leanTableCells
	return try(lean, orders)
}
