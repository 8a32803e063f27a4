package plan

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// branches returns a plan of independent chains, which take turns in the same slots. Each step
// multiplies a matrix by a table, and dots add up each chain's first line.
func branches(r *rand.Rand, count, length int) *Plan {
	const side, cells = 32, 32 * 32
	p := &Plan{Constants: []float64{1}, Tables: make([]float64, cells*(count+1)+Line), Floor: 0x1p-960, Slots: int32(Line*(count+1) + 2*cells)}
	for i := range p.Tables {
		p.Tables[i] = r.Float64()
	}
	var dots []uint32
	var sums []int32
	for chain := range int32(count) {
		from := Operand{Table: true, Offset: (chain + 1) * cells}
		for i := range int32(length) {
			d := &Dense{A: from, B: Operand{Table: true}, Out: p.Slots - (1+i%2)*cells, Run: side, Spread: true}
			d.Keep, d.Sum = []Axis{{side, 0, side, side, -1}}, []Axis{{side, side, 1, 0, -1}}
			p.Steps, dots, from = append(p.Steps, Step{Dots: dots, Dense: d}), nil, Operand{Offset: d.Out}
		}
		sums = append(sums, Line+chain)
		p.Steps = append(p.Steps, Step{Dots: AppendDots(nil, 2, false, []int32{Line + chain, from.Offset, 0, from.Offset + 1, 0})})
	}
	p.Steps, p.Outputs, p.Ratios = append(p.Steps, Step{}), []int32{int32(count)}, AppendRatio(nil, sums)
	return p
}

func TestTasksMayRunInAnyOrderThatTheyAllow(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	p := branches(r, 4, 20)
	if err := p.Validate(); err != nil {
		t.Fatal(err)
	}
	want := make([]float64, p.Cells())
	NewMachine(p).Run(nil, want)
	renamed, tasks := p.divide(2)
	if err := renamed.Validate(); err != nil {
		t.Fatal(err)
	}
	if free := slices.DeleteFunc(slices.Clone(tasks), func(t task) bool { return t.needs != 0 }); len(free) != 4 {
		t.Fatalf("%d tasks can start at once, want one for each of 4 chains", len(free))
	}
	for range 20 {
		x := newSingle(renamed)
		team, self := new(team), &member{workspace: x.workspace}
		for done := allTasks << len(tasks); done != allTasks; {
			if i := r.IntN(len(tasks)); done>>i&1 == 0 && tasks[i].needs&^done == 0 {
				team.runUnits(self, x, tasks[i].from, tasks[i].to)
				done |= 1 << i
			}
		}
		got := make([]float64, p.Cells())
		if x.ratiosWide(got); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestPartsOfAStepMakeTheWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for round := range 300 {
		d, cards, cells := randomDense(r)
		a, b := make([]float64, cells[0]), make([]float64, cells[1])
		for _, table := range [][]float64{a, b} {
			for i := range table {
				table[i] = r.Float64()
			}
		}
		spans, want, got := make([]Span, len(cards)), make([]float64, cells[2]), make([]float64, cells[2])
		for i, card := range cards {
			spans[i].Count = card
		}
		contractPlainly(d, slices.Concat(d.Keep, d.Sum), spans, a, b, want)
		var owner, other workspace
		other.reserve(d)
		lists := newLoop(d, a, b, got, &owner).prepare(&owner, spans)
		var s split
		s.offer(lists, min(2+r.IntN(7), lists.pieces()))
		for s.unfinished.Load() > 0 {
			s.work(&other, false)
			s.work(&owner, true)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("round %d: the parts of %+v differ from its definition", round, d)
		}
	}
}

func TestATeamWorksOnlyWhileItGains(t *testing.T) {
	const alone = time.Millisecond
	for _, c := range []struct {
		name     string
		together func(run int) time.Duration
		most     float64
	}{
		{"idle cores", func(int) time.Duration { return alone / 2 }, 0.52},
		{"far cores", func(int) time.Duration { return 2 * alone }, 1.06},
		{"stalls", func(run int) time.Duration { return alone/2 + time.Duration(run%3/2)*8*alone }, 1.06},
		{"a rare stall", func(run int) time.Duration { return alone/2 + time.Duration(run%500/499)*4*alone }, 0.55},
		{"busy at first", func(run int) time.Duration { return alone/2 + time.Duration(max(0, 1-run/1000))*4*alone }, 0.65},
	} {
		var p pacer
		var total, single time.Duration
		for run := range 10_000 {
			// Records differ in their work.
			work, took := 1+run*7%3, alone
			if p.choose() {
				took = c.together(run)
			}
			took *= time.Duration(work)
			p.learn(took, work)
			total, single = total+took, single+alone*time.Duration(work)
		}
		if ratio := float64(total) / float64(single); ratio > c.most {
			t.Errorf("%s: the team takes %.2f times as long as one core, want at most %v", c.name, ratio, c.most)
		}
	}
}
