package plan

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/credence-go/credence/internal/kernel"
)

// wideNumbers fills slots with numbers that are all alike, or that are zero, tiny, huge and far apart.
func wideNumbers(r *rand.Rand, x *executor, wild bool) {
	for slot := range x.plan.Slots {
		m := Mass{r.Float64(), 1024}
		if wild && r.IntN(4) == 0 {
			m = Mass{math.Ldexp(m.Frac, r.IntN(2090)-1074), []int64{0, 1024, 1030, -1 << 40}[r.IntN(4)]}
		}
		if r.IntN(4) == 0 {
			m = Mass{0, r.Int64N(3) * 512}
		}
		x.store(int(slot), m)
	}
}

func TestWideDotsAndPacksGiveTheExactBits(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for round := range 400 {
		// Each group of dots writes a line of its own, from a few of the first six.
		var code []uint32
		for line := int32(6); line < 22; line++ {
			terms, lines := 1+r.IntN(MaxTerms), [2 * MaxTerms][2]int32{}
			for i := range lines {
				lines[i] = [2]int32{r.Int32N(6), r.Int32N(6)}
				if round/2%3 == 1 || i%2 == round/6%2 && round/2%3 == 2 {
					lines[i] = lines[i%2]
				} else if round/12%2 == 1 {
					lines[i][1] = lines[i][0]
				}
			}
			var slots []int32
			for _, lane := range r.Perm(Line)[:1+r.IntN(Line)] {
				slots = append(slots, line*Line+int32(lane))
				for i := range 2 * terms {
					slots = append(slots, lines[i][r.IntN(2)]*Line+r.Int32N(Line))
				}
			}
			code = AppendDots(code, terms, r.IntN(4) == 0, slots)
		}
		p := &Plan{Slots: 22 * Line, Steps: []Step{{Dots: code}}}
		want, x := newSingle(p), newSingle(p)
		wideNumbers(r, want, round%2 == 1)
		values, exponents := slices.Clone(want.scratch), slices.Clone(want.exponents)
		for kind, group := range dotGroups(code) {
			for dot := range slices.Chunk(group, dotSize(kind)) {
				want.dotExactly(dot, kind >= MaxTerms)
			}
		}
		job := &kernel.Job{Dots: code, Scratch: x.scratch}
		for way := range 3 {
			copy(x.scratch, values)
			copy(x.exponents, exponents)
			if way == 2 && kernel.CanPack() {
				job.Packs = newPacker(p).encode(code)
			}
			if way == 0 || !kernel.RunWide(job, x.exponents) {
				x.dotsWide(code)
			}
			for slot := range int(p.Slots) {
				if x.load(slot) != want.load(slot) {
					t.Fatalf("round %d, way %d: slot %d is %v, want %v", round, way, slot, x.load(slot), want.load(slot))
				}
			}
		}
	}
}

func TestWideRatiosGiveTheExactBits(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for round := range 300 {
		p := &Plan{Slots: 64}
		for range 20 {
			slots := make([]int32, 1+r.IntN(4))
			for i := range slots {
				slots[i] = r.Int32N(p.Slots)
			}
			p.Outputs, p.Ratios = append(p.Outputs, int32(len(slots))), AppendRatio(p.Ratios, slots)
		}
		x, got := newSingle(p), make([]float64, p.Cells())
		wideNumbers(r, x, round%3 > 0)
		if round%3 == 2 {
			clear(x.exponents)
		}
		x.ratiosWide(got)
		for slots := range ratios(p.Ratios) {
			total := x.total(slots)
			for i, slot := range slots {
				if want := x.load(int(slot / slotBytes)).over(total).Float(); total.Frac > 0 && got[i] != want {
					t.Fatalf("round %d: got %g, want %g", round, got[i], want)
				}
			}
			got = got[len(slots):]
		}
	}
}

func TestWideStripsGiveTheExactBits(t *testing.T) {
	if !kernel.CanStrip() {
		t.Skip("this processor runs no strips")
	}
	r := rand.New(rand.NewPCG(8, 8))
	for round := range 600 {
		p := &Plan{Slots: 1024}
		code := regularDots(r, 0, p.Slots)
		want, x := newSingle(p), newSingle(p)
		wideNumbers(r, want, round%2 == 1)
		copy(x.scratch, want.scratch)
		copy(x.exponents, want.exponents)
		for kind, group := range dotGroups(code) {
			for dot := range slices.Chunk(group, dotSize(kind)) {
				want.dotExactly(dot, kind >= MaxTerms)
			}
		}
		x.stripsWide(&kernel.Job{Strips: newStripper(p).encode(code), Scratch: x.scratch})
		for slot := range int(p.Slots) {
			if x.load(slot) != want.load(slot) {
				t.Fatalf("round %d: slot %d is %v, want %v", round, slot, x.load(slot), want.load(slot))
			}
		}
	}
}
