package plan

import (
	"runtime"
	"sync/atomic"

	"github.com/credence-go/credence/internal/kernel"
)

const (
	// idleSpins is how long a helper looks for work before it ends: some hundred microseconds.
	idleSpins = 1 << 17
	// yieldSpins is how often a goroutine that waits lets others run.
	yieldSpins = 1 << 13
	// stepProducts is how many products of vectors take as long as starting a step.
	stepProducts = 512
	// patientSpins is how long a member with nothing to do leaves a ready task to its owner: some microseconds.
	patientSpins = 1 << 6
)

// team runs a plan on several cores. Its leader is the goroutine that runs the plan. The
// helpers start when there is work and end when there has been none for a moment, so a team
// needs no closing, and never waits for one to start.
type team struct {
	// x runs the tasks. The leader on its own has the machine's executor, whose slots may be fewer.
	x     *executor
	tasks []task
	// urgent lists the tasks, those with the most work after them first.
	urgent  []uint8
	members []*member
	// spans are those of the record under way. A helper reads them only once it has claimed a task.
	spans []Span
	// plain and wide pace the two kinds of run, and together is their choice for the one under way.
	plain, wide pacer
	together    bool
	_           [64]byte
	// begun and done have a bit for each task, and all others set.
	begun, done atomic.Uint64
	_           [64]byte
}

const allTasks = ^uint64(0)

// member is one core of a team.
type member struct {
	split
	workspace
	// own has a bit for each of its tasks.
	own uint64
	// next follows the task that it ran last, and waited counts the spins for which it has seen another's task ready.
	next, waited int
	// worked counts the products of vectors that it has done, or their like in dots.
	worked  int
	_       [64]byte
	running atomic.Bool
	help    func()
	_       [64]byte
}

// UseCores lets each run use up to so many cores. That changes no bit, since one core
// still adds up each cell.
func (m *Machine) UseCores(cores int) {
	const mostCores = 1 << 10
	m.single.team, cores = nil, min(cores, runtime.GOMAXPROCS(0), mostCores)
	if cores < 2 {
		return
	}
	p, tasks := m.single.plan.divide(cores)
	if tasks == nil {
		return
	}
	t := &team{x: m.single, tasks: tasks, urgent: byUrgency(tasks)}
	if p != m.single.plan {
		t.x = newExecutor(p, 1)
		t.x.flows, t.x.exponents, t.x.team = p.flows(), make([]int64, p.preloaded()), t
		t.x.compactTables()
	}
	t.plain.credit, t.wide.credit = firstCredit, firstCredit
	t.begun.Store(allTasks)
	t.done.Store(allTasks)
	for range cores {
		self := new(member)
		self.help = func() { t.help(self) }
		for _, l := range t.x.loops {
			if l != nil {
				self.reserve(l.Dense)
			}
		}
		t.members = append(t.members, self)
	}
	for i, task := range tasks {
		t.members[task.core].own |= 1 << i
	}
	m.single.team = t
}

// begin decides who will run a record, and returns the executor for that.
func (t *team) begin(alone *executor) *executor {
	if t.together = t.plain.begin(); t.together {
		return t.x
	}
	return alone
}

// run computes all between the first job and the last.
func (t *team) run(x *executor, spans []Span) {
	leader := t.members[0]
	t.spans = spans
	if t.together {
		t.done.Store(allTasks << len(t.tasks))
		t.begun.Store(allTasks << len(t.tasks))
		t.wake()
		for spins := 1; t.done.Load() != allTasks; spins++ {
			if !t.work(leader) {
				pause(spins)
			}
		}
	} else {
		t.runUnits(leader, x, 1, t.tasks[len(t.tasks)-1].to)
	}
	t.plain.end(t.takeWorked())
}

// takeWorked returns the work of the run that has just ended.
func (t *team) takeWorked() (worked int) {
	for _, m := range t.members {
		worked, m.worked = worked+m.worked, 0
	}
	return worked
}

// contract runs one dense step of a wide run, whose steps follow one another.
func (x *executor) contract(l *loop, spans []Span) {
	if t := x.team; t != nil {
		t.contract(t.members[0], l, spans)
	} else {
		l.run(&x.workspace, spans, nil)
	}
}

func (t *team) wake() {
	for _, m := range t.members[1:] {
		if !m.running.Load() && m.running.CompareAndSwap(false, true) {
			go m.help()
		}
	}
}

func (t *team) help(self *member) {
	for spins := 1; spins < idleSpins; spins++ {
		if t.work(self) {
			spins = 0
		} else {
			pause(spins)
		}
	}
	self.running.Store(false)
}

// pause lets other goroutines run now and then.
func pause(spins int) {
	if spins%yieldSpins == 0 {
		runtime.Gosched()
	}
}

// work runs a task of a member's own, or one that another has left waiting, or else a
// part of another's step. It reports whether it found any.
func (t *team) work(self *member) bool {
	i := t.firstReady(self.own, self.next)
	if i >= 0 {
		self.waited = 0
	} else if i = t.firstReady(^self.own, self.next); i < 0 {
		self.waited = 0
	} else if self.waited++; self.waited < patientSpins {
		i = -1
	}
	if i >= 0 && t.claim(i) {
		t.runUnits(self, t.x, t.tasks[i].from, t.tasks[i].to)
		self.next = i + 1
		t.done.Or(1 << i)
		return true
	}
	for _, other := range t.members {
		if other.work(&self.workspace, false) {
			return true
		}
	}
	return false
}

// firstReady returns the most urgent of some tasks that can begin, or -1. It prefers next,
// whose operands are in the cache.
func (t *team) firstReady(among uint64, next int) int {
	waiting := among &^ t.begun.Load()
	if waiting == 0 {
		return -1
	}
	done := t.done.Load()
	ready := func(i int) bool { return waiting>>i&1 == 1 && t.tasks[i].needs&^done == 0 }
	for _, i := range t.urgent {
		if !ready(int(i)) {
			continue
		}
		if ready(next) && t.tasks[next].after >= t.tasks[i].after/2 {
			return next
		}
		return int(i)
	}
	return -1
}

// claim reports whether the caller has begun a task.
func (t *team) claim(i int) bool {
	if t.begun.Or(1<<i)>>i&1 == 1 {
		return false
	}
	// What was seen to be done may have been of the record before.
	if t.tasks[i].needs&^t.done.Load() != 0 {
		t.begun.And(^(1 << i))
		return false
	}
	return true
}

func (t *team) runUnits(self *member, x *executor, from, to int) {
	for unit := from; unit < to; unit++ {
		job, l := &x.jobs[unit/2], x.loops[unit/2]
		switch {
		case unit%2 == 0 && len(job.Dots) > 0:
			kernel.Run(job, nil, nil)
			self.worked += len(job.Dots)
		case unit%2 == 1 && l != nil:
			t.contract(self, l, t.spans)
		}
	}
}

// contract runs a dense step, with any members that are idle if it is large.
func (t *team) contract(self *member, l *loop, spans []Span) {
	s := l.prepare(&self.workspace, spans)
	self.worked += s.products + stepProducts
	if parts := s.parts(len(t.members)); parts < 2 || !t.together {
		l.walk(s, s.outer, s.start, nil)
	} else {
		self.offer(s, parts)
		t.wake()
		for spins := 1; self.unfinished.Load() > 0; spins++ {
			if !self.work(&self.workspace, true) {
				pause(spins)
			}
		}
	}
	l.scrubAll(&self.workspace, spans)
}
