//go:build !amd64 || purego

package kernel

// CanPack reports whether this processor runs packs.
func CanPack() bool { return false }

// CanStrip reports whether it runs strips.
func CanStrip() bool { return false }

// Run runs a job on one record. It returns the total of the last table written,
// or -1 if a state is out of range.
func Run(job *Job, states []int32, out []float64) float64 { return runPortable(job, states, out) }

// RunLanes runs a job on [Lanes] records, each of which has the given numbers of
// inputs and output cells. Every slot holds one number for each record. It
// reports false if a state is out of range.
func RunLanes(job *Job, states []int32, inputs int, out []float64, cells int, totals *[Lanes]float64) bool {
	return runLanesPortable(job, states, inputs, out, cells, totals)
}

// RunWide reports that there is no kernel for dots on slots that each have an exponent.
func RunWide(*Job, []int64) (done bool) { return false }

// RunWideStrips has nothing to do, since no job has strips here.
func RunWideStrips(*Job, []int64, *Cursor) (done bool) { return true }

// PlainRatios counts the first tables of a job's ratios that can be divided as if their cells had
// no exponents, and the words that they take.
func PlainRatios(job *Job, exponents []int64) (words, tables int) {
	return plainRatiosPortable(job, exponents)
}

// Survey describes the positive ones among some numbers, which have at least as many exponents.
func Survey(values []float64, exponents []int64) Limits { return surveyPortable(values, exponents) }

// For returns the family with the best width for a run of cells, if its kernels may read
// the given number at once.
func (f Family) For(run, _ int) Family {
	f.Width = portableWidth(run)
	return f
}

func contractions(f Family) []Contraction { return portableContractions(f) }

// Spin keeps the arithmetic units busy, and returns the multiply-adds done.
func Spin(rounds int) int {
	return spinPortable(rounds)
}
