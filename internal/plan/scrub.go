package plan

// scrubAll zeroes the cells of a step's result that lie outside the span of any of [Dense.Scrub].
func (l *loop) scrubAll(w *workspace, spans []Span) {
	if len(l.scrub) == 0 {
		return
	}
	gaps := w.gaps[:0]
	for i := range l.scrub {
		if axis, span := &l.scrub[i], spans[l.scrub[i].Input]; span.Count < axis.Size {
			gaps = append(gaps, gap{int(span.First * axis.Out), int((span.First + span.Count) * axis.Out), int(axis.Size * axis.Out)})
		}
	}
	if len(gaps) > 0 {
		scrub(l.out[l.Out:][:l.cells], gaps)
	}
}

// gap says that of each period cells, those before start and from end on are stale.
type gap struct{ start, end, period int }

// scrub zeroes the gaps, the outermost first, so that it comes to each cell only once.
func scrub(cells []float64, gaps []gap) {
	g := gaps[0]
	if len(gaps) == 1 && g.period-(g.end-g.start) < Line {
		for at := range g.period - (g.end - g.start) {
			if at >= g.start {
				at += g.end - g.start
			}
			for ; at < len(cells); at += g.period {
				cells[at] = 0
			}
		}
		return
	}
	clear(cells[:min(g.start, len(cells))])
	for at := 0; at+g.period <= len(cells); at += g.period {
		if len(gaps) > 1 {
			scrub(cells[at+g.start:at+g.end], gaps[1:])
		}
		clear(cells[at+g.end : min(len(cells), at+g.period+g.start)])
	}
}
