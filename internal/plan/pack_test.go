package plan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/credence-go/credence/internal/kernel"
)

// randomDots reads and writes a few lines at random, so that neighbouring dots
// often depend on one another, overwrite one another or read too many lines.
func randomDots(r *rand.Rand, constants, slots int32) (code []uint32) {
	for range 30 {
		terms := 1 + r.IntN(MaxTerms)
		starts, repeat, spreads := make([]int32, 1+2*terms), r.IntN(4), [2]int32{1 + r.Int32N(14), 1 + r.Int32N(14)}
		for i := range starts {
			starts[i] = r.Int32N(slots - 20)
			if i > 2 && repeat>>(i%2)&1 == 1 {
				starts[i] = starts[i-2]
			}
		}
		var group []int32
		for range 1 + r.IntN(12) {
			group = append(group, max(constants, starts[0]+r.Int32N(10)))
			for i, start := range starts[1:] {
				group = append(group, start+r.Int32N(spreads[i%2]))
			}
		}
		code = AppendDots(code, terms, r.IntN(2) == 0, group)
	}
	return code
}

func TestPacksMatchTheirDots(t *testing.T) {
	if !kernel.CanPack() {
		t.Skip("this processor runs no packs")
	}
	const constants, slots = 43, 128
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 300 {
		want := make([]float64, slots)
		for i := range want {
			want[i] = r.Float64() / 8
		}
		code := randomDots(r, constants, slots)
		k := newPacker(&Plan{Slots: slots, Constants: want[:constants]})
		packs := k.encode(code)
		got := slices.Concat(want, k.pool)
		kernel.Run(&kernel.Job{Dots: code, Scratch: want}, nil, nil)
		kernel.Run(&kernel.Job{Packs: packs, Scratch: got}, nil, nil)
		if !slices.Equal(got[:slots], want) {
			t.Fatalf("round %d: got %v, want %v", round, got[:slots], want)
		}
	}
}

// regularDots is like randomDots, but the operands of neighbours are mostly the same or adjacent.
func regularDots(r *rand.Rand, constants, slots int32) (code []uint32) {
	for range 30 {
		terms := 1 + r.IntN(MaxTerms)
		dot, steps, sides := make([]int32, 1+2*terms), make([]int32, 1+2*terms), [2]int32{r.Int32N(3), r.Int32N(3)}
		for i := range dot {
			dot[i], steps[i] = r.Int32N(slots), sides[i%2]
			if i > 0 && i%2 == 0 && r.IntN(2) == 0 {
				steps[i-1], steps[i] = steps[i], steps[i-1]
			}
		}
		steps[0] = 1
		var group []int32
		for range 1 + r.IntN(20) {
			for i := range dot {
				if dot[i] = (dot[i] + steps[i]) % slots; r.IntN(100) == 0 {
					dot[i] = r.Int32N(slots)
				}
			}
			dot[0] = max(dot[0], constants)
			group = append(group, dot...)
		}
		code = AppendDots(code, terms, r.IntN(8) == 0, group)
	}
	return code
}

func TestStripsMatchTheirDots(t *testing.T) {
	if !kernel.CanStrip() {
		t.Skip("this processor runs no strips")
	}
	const constants, slots = 200, 1024
	r, kinds := rand.New(rand.NewPCG(2, 2)), map[uint32]bool{}
	for round := range 600 {
		want := make([]float64, slots)
		for i := range want {
			want[i] = r.Float64() / 8
		}
		code := []func(*rand.Rand, int32, int32) []uint32{randomDots, regularDots, regularDots}[round%3](r, constants, slots)
		k := newStripper(&Plan{Slots: slots, Constants: want[:constants]})
		strips := k.encode(code)
		got := slices.Concat(want, k.pool)
		kernel.Run(&kernel.Job{Dots: code, Scratch: want}, nil, nil)
		kernel.Run(&kernel.Job{Strips: strips, Scratch: got}, nil, nil)
		if !slices.Equal(got[:slots], want) {
			t.Fatalf("round %d: got %v, want %v", round, got[:slots], want)
		}
		for len(strips) > 0 {
			f, terms := &kernel.StripForms[strips[0]/MaxTerms], 1+int(strips[0]%MaxTerms)
			kinds[strips[0]], strips = true, strips[2+int(strips[1])*(1+terms*(f.Slots(0)+f.Slots(1))):]
		}
	}
	if want := MaxTerms * len(kernel.StripForms); len(kinds) != want {
		t.Errorf("%d of %d kinds of strip were run", len(kinds), want)
	}
}
