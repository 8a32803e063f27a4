package plan

// Demand returns about how many bytes a [Machine] sets aside for a valid plan, and
// how many products one run reads. A plan of a few bytes can ask for a great deal.
func (p *Plan) Demand() (bytes, work float64) {
	const rowBytes, termBytes = 12, 16
	bytes, work = float64(slotBytes*(2*int(p.Slots)+p.answerCells())), p.Work()
	if p.SideBySide {
		bytes += float64(Lanes * slotBytes * float64(p.Slots))
	}
	mostRows, mostTerms := 0, 0.0
	var steps []*Dense
	for _, step := range p.Steps {
		if d := step.Dense; d != nil {
			mostRows, mostTerms = max(mostRows, d.listedRows()), max(mostTerms, volume(d.Sum))
			steps = append(steps, d)
		}
	}
	for _, c := range p.Choices {
		work += volume(c.Free)
	}
	if g := p.Propagation; g != nil {
		const revisionBytes = 80
		bytes += float64(revisionBytes * len(g.Schedule))
		for _, i := range g.Schedule {
			work += float64(len(g.Constraints[i].Boxes))
		}
	}
	if !p.frugal {
		bytes += float64(ShelfBytes(steps, p.Propagation != nil))
	}
	return bytes + float64(3*rowBytes*float64(mostRows)) + float64(termBytes*mostTerms), work
}

// DropCaches makes later machines do without the memory that only saves time: the
// shelf of lists and the table of answers. It changes no bit, and is for a plan that nothing shares yet.
func (p *Plan) DropCaches() { p.frugal = true }
