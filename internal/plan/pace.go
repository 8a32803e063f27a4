package plan

import (
	"slices"
	"time"
)

// Several cores can be slower than one: a busy system takes a core away for milliseconds while it
// holds a task, and cores on different chips pass tables slowly. So a team keeps an account of the
// time that it saves, and pays off a debt by resting, which leaves the leader to run alone.
// The lanes of a batch are paced as a team is.

const (
	// mostCredit is the loss that a team can bear at once, and mostDebt the most that it must pay off.
	mostCredit, mostDebt = 20 * time.Millisecond, 30 * time.Millisecond
	// firstCredit keeps one early stall from ending a team.
	firstCredit = 5 * time.Millisecond
	// restShare is how many times as long as a debt the rest is.
	restShare = 32
	// settlingRuns is how many runs it takes to move the tables to the caches of other cores.
	// A rest has a few more, to time one core.
	settlingRuns, timedRuns = 1, 5
	// A team rests after its first firstRuns, and from then on after so many runs and so much time.
	firstRuns, laterRuns, laterTime = 4, 256, time.Second
)

// pacer decides whether each run has the whole team.
type pacer struct {
	start time.Time
	// resting is set while the leader runs alone. runs and took add up what has been done since that changed.
	resting bool
	runs    int
	took    time.Duration
	// pace is the nanoseconds that one core takes for a unit of work, or 0 if that is not yet known.
	// It is the median of paces, which are those of the last runs of a rest.
	pace  float64
	paces [timedRuns]float64
	// credit is the time saved, and rest how long the rest under way must be.
	credit, rest time.Duration
}

// begin reports whether the team should work.
func (p *pacer) begin() bool {
	p.start = time.Now()
	return p.choose()
}

func (p *pacer) end(work int) { p.learn(time.Since(p.start), work) }

func (p *pacer) choose() bool {
	var change bool
	switch {
	case p.resting:
		change = p.runs >= settlingRuns+timedRuns && p.took >= p.rest
	case p.pace == 0:
		change = p.runs >= firstRuns
	default:
		change = p.runs > settlingRuns+timedRuns && p.credit < 0 || p.credit < -mostDebt || p.runs >= laterRuns && p.took >= laterTime
	}
	if !change {
		return !p.resting
	}
	if p.resting {
		slices.Sort(p.paces[:])
		p.pace = p.paces[timedRuns/2]
	}
	p.rest, p.credit = restShare*min(-p.credit, mostDebt), max(p.credit, 0)
	p.resting, p.runs, p.took = !p.resting, 0, 0
	return !p.resting
}

func (p *pacer) learn(took time.Duration, work int) {
	p.runs, p.took = p.runs+1, p.took+took
	if p.resting {
		p.paces[p.runs%timedRuns] = float64(took) / float64(max(1, work))
	} else if p.pace > 0 {
		p.credit = min(mostCredit, p.credit+time.Duration(p.pace*float64(work))-took)
	}
}
