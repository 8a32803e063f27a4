package ir

import (
	"cmp"
	"fmt"
	"math"
)

const (
	// DefaultMemory is the memory budget, in bytes, where none is given.
	DefaultMemory = 2 << 30
	// MaxTop is the most explanations that a ranker gives for one case.
	MaxTop = 10_000
	// maxRankedStates bounds the states in all of a ranker's explanations together.
	maxRankedStates = 1 << 26
	// workPerByte ties the time that a record may take to the memory budget.
	workPerByte = 16
)

// Fits returns an error if one decider, evaluator or ranker of the program would
// set aside more than memory bytes, or would take more than 16 multiply-adds for
// each of those bytes to answer one record. A budget of 0 is the default.
func (p *Program) Fits(memory int64) error {
	// A decider runs every query for posteriors. Any other query runs alone.
	var together, alone float64
	for i := range p.Queries {
		q := &p.Queries[i]
		bytes, work := q.Plan.Demand()
		if need := max(bytes, work/workPerByte); q.GivesPosteriors() {
			together += need
		} else {
			alone = max(alone, need)
		}
	}
	memory = cmp.Or(memory, DefaultMemory)
	if need := max(together, alone); need > float64(memory) {
		return fmt.Errorf("the program needs a memory budget of %.0f MiB, and has %d MiB", math.Ceil(need/(1<<20)), memory>>20)
	}
	return nil
}

// Confine is [Program.Fits] for a program that nothing shares yet, whose plans drop their
// caches if they do not fit with them. It also keeps the budget, for [Program.HasRoom].
func (p *Program) Confine(memory int64) error {
	if p.budget = memory; p.Fits(memory) == nil {
		return nil
	}
	for i := range p.Queries {
		p.Queries[i].Plan.DropCaches()
	}
	return p.Fits(memory)
}

// HasRoom reports whether the program's budget has so many bytes to spare, for a table
// that only saves time.
func (p *Program) HasRoom(bytes int64) bool {
	rest := cmp.Or(p.budget, DefaultMemory) - bytes
	return rest > 0 && p.Fits(rest) == nil
}

// CheckTop returns an error unless a ranker can give top explanations of so many variables.
func CheckTop(top, width int) error {
	if most := min(MaxTop, maxRankedStates/width); top < 1 || top > most {
		return fmt.Errorf("cannot rank %d explanations of %d variables: ask for 1 to %d", top, width, most)
	}
	return nil
}

// GivesPosteriors reports whether the plan computes posteriors from evidence alone.
func (q *Query) GivesPosteriors() bool { return len(q.Best) == 0 && len(q.InputFactors) == 0 }
