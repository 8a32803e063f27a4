package plan

import (
	"github.com/credence-go/credence/internal/kernel"
)

// prepareWide sets aside the memory of a wide run.
func (x *executor) prepareWide() {
	p := x.plan
	if p.traced.Load() == nil {
		p.traced.Store(p.flows())
	}
	x.flows = p.traced.Load().([]flow)
	x.exponents, x.scales = make([]int64, len(x.scratch)), make([]scale, len(x.flows))
	x.written = make([]extent, len(x.flows))
	for pick := range picks(p.Picks) {
		if x.picked.end == 0 || int32(pick.slot) < x.picked.start {
			x.picked.start = int32(pick.slot)
		}
		x.picked.end = max(x.picked.end, int32(pick.slot+pick.cells))
	}
}

// runWide runs the plan with an exponent beside each slot, so that nothing
// underflows or overflows. It returns the total of the last output table.
func (x *executor) runWide(e *evidence, out []float64) Mass {
	e.wide = true
	x.slice(e)
	if t := x.team; t != nil {
		t.together = t.wide.begin()
		defer func() { t.wide.end(t.takeWorked()) }()
	}
	clear(x.exponents[x.picked.start:x.picked.end])
	kernel.Run(&kernel.Job{Picks: x.plan.Picks, Tables: x.plan.Tables, Scratch: x.scratch}, e.hard, nil)
	x.loadFactors(e)
	x.observe(e)
	for i, l := range x.loops {
		if job := &x.jobs[i]; len(job.Strips) > 0 {
			x.stripsWide(job)
		} else if len(job.Dots) > 0 && !kernel.RunWide(job, x.exponents) {
			x.dotsWide(job.Dots)
		}
		if l != nil {
			x.contractScaled(i, e.spans)
		}
		select {
		case <-x.cancel:
			return Mass{}
		default:
		}
	}
	return x.ratiosWide(out)
}

func (x *executor) total(slots []uint32) (total Mass) {
	for _, slot := range slots {
		total = total.gather(false, x.load(int(slot/slotBytes)))
	}
	return total
}

func (x *executor) load(slot int) Mass {
	return Mass{x.scratch[slot], x.exponents[slot]}.tidy()
}

func (x *executor) store(slot int, m Mass) { x.scratch[slot], x.exponents[slot] = m.Frac, m.Exp }

// contractWide is the kernel call of a wide run.
func (l *loop) contractWide(s *lists, at kernel.Row, exponents []int64) {
	load := func(memory []float64, o Operand, i uint32) Mass {
		if o.Table {
			return Mass{Frac: memory[i]}.tidy()
		}
		return Mass{memory[i], exponents[i]}.tidy()
	}
	for row := range s.vectors() {
		for i := range s.Width {
			inA, inB, to := at.A+row.A+i, at.B+row.B, at.Out+row.Out+i
			if !l.Spread {
				inB += i
			}
			var sum Mass
			for _, t := range s.Terms {
				if l.a[inA+t.A] != 0 && l.b[inB+t.B] != 0 {
					sum = sum.gather(l.Max, load(l.a, l.A, inA+t.A).times(load(l.b, l.B, inB+t.B)))
				}
			}
			l.out[to], exponents[to] = sum.Frac, sum.Exp
		}
	}
}
