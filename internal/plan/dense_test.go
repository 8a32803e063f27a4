package plan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomDense returns a step whose tables are laid out in random orders, and their sizes.
// Axis i is sliced, if at all, by input i.
func randomDense(r *rand.Rand) (d *Dense, cards []int32, cells [3]int32) {
	d = &Dense{Run: []int32{1, 2, 3, 4, 5, 8, 9, 20, 300}[r.IntN(9)], Spread: r.IntN(3) > 0, Max: r.IntN(4) == 0}
	var axes []Axis
	for work := d.Run; work < 4000 && r.IntN(9) > 0; {
		axis := Axis{Size: 2 + r.Int32N(4)*r.Int32N(3), Input: -1}
		if r.IntN(2) == 0 {
			axis.Input = int32(len(axes))
		}
		axes, cards, work = append(axes, axis), append(cards, axis.Size), work*axis.Size
	}
	kept, copies := r.IntN(len(axes)+1), r.IntN(6) == 0
	if copies {
		kept, d.Spread = len(axes), true
	}
	cells = [3]int32{d.Run, d.Run, d.Run}
	if d.Spread {
		cells[1] = 1
	}
	for _, i := range r.Perm(len(axes)) {
		if copies || r.IntN(3) > 0 {
			axes[i].A, cells[0] = cells[0], cells[0]*axes[i].Size
		}
	}
	for _, i := range r.Perm(len(axes)) {
		if !copies && (axes[i].A == 0 || r.IntN(3) == 0) {
			axes[i].B, cells[1] = cells[1], cells[1]*axes[i].Size
		}
	}
	for _, i := range r.Perm(kept) {
		axes[i].Out, cells[2] = cells[2], cells[2]*axes[i].Size
	}
	d.Keep, d.Sum = axes[:kept], axes[kept:]
	for _, axis := range d.Keep {
		if axis.Input >= 0 {
			d.Scrub = append(d.Scrub, axis)
		}
	}
	return d, cards, cells
}

// contractPlainly is the definition of a dense step, for a result that starts as zeros.
func contractPlainly(d *Dense, axes []Axis, spans []Span, a, b, out []float64) {
	if len(axes) > 0 {
		axis := axes[0]
		for state := range axis.Size {
			if axis.Input < 0 || state >= spans[axis.Input].First && state-spans[axis.Input].First < spans[axis.Input].Count {
				contractPlainly(d, axes[1:], spans, a[state*axis.A:], b[state*axis.B:], out[state*axis.Out:])
			}
		}
		return
	}
	for i := range d.Run {
		y := b[0]
		if !d.Spread {
			y = b[i]
		}
		if d.Max {
			out[i] = max(out[i], a[i]*y)
		} else {
			out[i] += float64(a[i] * y)
		}
	}
}

func TestDenseStepsKeepTheOrderOfTheirSums(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for round := range 400 {
		d, cards, cells := randomDense(r)
		numbers := func(n int32, density float64) []float64 {
			// Some tables have no memory to spare past their end.
			table := make([]float64, n, n+Line*r.Int32N(2))
			for i := range table {
				if r.Float64() < density {
					table[i] = r.Float64()
				}
			}
			return table
		}
		a, b, got := numbers(cells[0], 1), numbers(cells[1], []float64{0.1, 1}[r.IntN(2)]), numbers(cells[2], 1)
		w := new(workspace)
		l := newLoop(d, a, b, got, w)
		propagates := round%2 == 0
		shareShelf([]*loop{l}, propagates)
		room := func() [4]int {
			return [4]int{cap(w.Batch), cap(w.Rows), cap(w.Columns), cap(w.Terms)}
		}
		reserved := room()
		for range 12 {
			spans, want := make([]Span, len(cards)), make([]float64, len(got))
			for i, card := range cards {
				spans[i] = Span{r.Int32N(card), 1}
				if kind := r.IntN(4); kind > 1 {
					spans[i] = Span{0, card}
				} else if kind == 1 && propagates {
					spans[i].Count += r.Int32N(card - spans[i].First)
				}
			}
			contractPlainly(d, slices.Concat(d.Keep, d.Sum), spans, a, b, want)
			l.run(w, spans, nil)
			if !slices.Equal(got, want) {
				t.Fatalf("round %d: step %+v with spans %v differs from its definition", round, d, spans)
			}
		}
		if room() != reserved {
			t.Fatalf("round %d: step %+v outgrew the room for its lists", round, d)
		}
	}
}
