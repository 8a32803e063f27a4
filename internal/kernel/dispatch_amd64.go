//go:build !purego

package kernel

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"
)

var (
	hasAVX2   = cpu.X86.HasAVX2
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512F
)

// CanPack reports whether this processor runs packs.
func CanPack() bool { return hasAVX512 }

// CanStrip reports whether it runs strips.
func CanStrip() bool { return hasAVX2 }

// Run runs a job on one record. It returns the total of the last table written,
// or -1 if a state is out of range.
func Run(job *Job, states []int32, out []float64) float64 {
	switch {
	case len(job.Packs) > 0:
		return runPacksAVX512(job, unsafe.SliceData(states), unsafe.SliceData(out))
	case len(job.Strips) > 0:
		return runStripsAVX2(job, unsafe.SliceData(states), unsafe.SliceData(out))
	case hasAVX2:
		return runAVX2(job, unsafe.SliceData(states), unsafe.SliceData(out))
	}
	return runPortable(job, states, out)
}

// RunLanes runs a job on [Lanes] records, each of which has the given numbers of
// inputs and output cells. Every slot holds one number for each record. It
// reports false if a state is out of range.
func RunLanes(job *Job, states []int32, inputs int, out []float64, cells int, totals *[Lanes]float64) bool {
	switch {
	case hasAVX512:
		return runLanesAVX512(job, unsafe.SliceData(states), inputs, unsafe.SliceData(out), cells, totals)
	case hasAVX2:
		return runLanesAVX2(job, unsafe.SliceData(states), inputs, unsafe.SliceData(out), cells, totals)
	}
	return runLanesPortable(job, states, inputs, out, cells, totals)
}

// RunWide runs a job's dots on slots that each have an exponent, if this processor has a kernel for
// that. Package plan has the portable twin, which may give a number by another exponent.
func RunWide(job *Job, exponents []int64) (done bool) {
	switch {
	case len(job.Packs) > 0:
		widePacksAVX512(job, unsafe.SliceData(exponents))
	case hasAVX512:
		wideDotsAVX512(job, unsafe.SliceData(exponents))
	}
	return hasAVX512
}

// RunWideStrips runs a job's strips, from the cursor on, on slots that each have an exponent. It stops
// before a sum whose terms have different exponents, or that is near the end of the range. It reports
// whether it came to the end.
func RunWideStrips(job *Job, exponents []int64, cursor *Cursor) (done bool) {
	wideStripsAVX2(job, unsafe.SliceData(exponents), cursor)
	return cursor.Left == 0
}

// PlainRatios counts the first tables of a job's ratios that can be divided as if their cells had
// no exponents, and the words that they take.
func PlainRatios(job *Job, exponents []int64) (words, tables int) {
	if hasAVX2 {
		return plainRatiosAVX2(job, unsafe.SliceData(exponents))
	}
	return plainRatiosPortable(job, exponents)
}

// Survey describes the positive ones among some numbers, which have at least as many exponents.
func Survey(values []float64, exponents []int64) Limits {
	if !hasAVX512 || len(values) < 2*Line {
		return surveyPortable(values, exponents)
	}
	whole := len(values) / Line * Line
	s := surveyPortable(values[whole:], exponents[whole:])
	var lanes [4][Line]int64
	surveyAVX512(&values[0], &exponents[0], whole/Line, &lanes)
	for i := range Line {
		s = s.join(Limits{lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i]})
	}
	return s
}

// For returns the family with the best width for a run of cells, if its kernels may read
// the given number at once. Only a width of [Line] may exceed the run.
func (f Family) For(run, most int) Family {
	f.Width = 1 << min(bits.Len(uint(run))-1, 2)
	switch {
	case !hasAVX2:
		f.Width = portableWidth(run)
	case hasAVX512 && most >= Line && (run > 4 || run == 3):
		f.Width = Line
	case !f.Spread && !f.Largest && run >= Line && (run-1)%Line >= Line/2:
		// The halves of a line would be in different matrix products, and so be fetched twice.
		f.Width = Line
	}
	return f
}

func contractions(f Family) []Contraction {
	if !hasAVX2 {
		return portableContractions(f)
	}
	if f.Width == Line && !hasAVX512 {
		return lineContractions()
	}
	return assembledContractions()[f]
}

// Spin keeps the arithmetic units busy, and returns the multiply-adds done.
func Spin(rounds int) int {
	switch {
	case hasAVX512:
		spin8(rounds)
		return 8 * 12 * rounds
	case hasAVX2:
		spin4(rounds)
		return 4 * 12 * rounds
	}
	return spinPortable(rounds)
}

//go:noescape
func runPacksAVX512(job *Job, states *int32, out *float64) (total float64)

//go:noescape
func runStripsAVX2(job *Job, states *int32, out *float64) (total float64)

//go:noescape
func runAVX2(job *Job, states *int32, out *float64) (total float64)

//go:noescape
func runLanesAVX2(job *Job, states *int32, inputs int, out *float64, cells int, totals *[Lanes]float64) (ok bool)

//go:noescape
func runLanesAVX512(job *Job, states *int32, inputs int, out *float64, cells int, totals *[Lanes]float64) (ok bool)

//go:noescape
func wideDotsAVX512(job *Job, exponents *int64)

//go:noescape
func widePacksAVX512(job *Job, exponents *int64)

//go:noescape
func wideStripsAVX2(job *Job, exponents *int64, cursor *Cursor)

//go:noescape
func surveyAVX512(values *float64, exponents *int64, lines int, lanes *[4][Line]int64)

//go:noescape
func plainRatiosAVX2(job *Job, exponents *int64) (words, tables int)

func spin4(rounds int)
func spin8(rounds int)
