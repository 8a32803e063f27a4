// Command gen writes the amd64 kernels of package kernel, whose portable twins
// define what each of them computes.
package main

import (
	"flag"
	"fmt"
	"log"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// Offsets of the fields of kernel.Job.
const (
	jobPicks   = 0
	jobDots    = 24
	jobRatios  = 48
	jobTables  = 72
	jobScratch = 96
	jobPacks   = 120
	jobStrips  = 144
)

// maxTerms is kernel.MaxTerms.
const maxTerms = 8

func main() {
	table := flag.String("table", "", "`path` of the Go file that lists the contractions")
	flag.Parse()
	ConstraintExpr("!purego")
	runSingle("runAVX2", func(job, scratch reg.Register) { dots(job, scratch, 1, 1) })
	runSingle("runStripsAVX2", strips)
	runSingle("runPacksAVX512", packs)
	runLanes("runLanesAVX2", 4)
	runLanes("runLanesAVX512", 8)
	if err := contractions(*table); err != nil {
		log.Fatal(err)
	}
	wideDots()
	widePacks()
	wideStrips()
	plainRatios()
	survey()
	peak(4)
	peak(8)
	Generate()
}

// vector is a number of float64 values that one instruction handles.
type vector int

func (v vector) register() reg.VecVirtual {
	switch v {
	case 8:
		return ZMM()
	case 4:
		return YMM()
	}
	return XMM()
}

func (v vector) move(from, to Op) {
	if v == 1 {
		VMOVSD(from, to)
	} else {
		VMOVUPD(from, to)
	}
}

func (v vector) broadcast(from Mem, to Op) {
	switch v {
	case 1:
		VMOVSD(from, to)
	case 2:
		VMOVDDUP(from, to)
	default:
		VBROADCASTSD(from, to)
	}
}

func (v vector) multiply(x, y, to Op) {
	if v == 1 {
		VMULSD(x, y, to)
	} else {
		VMULPD(x, y, to)
	}
}

// gather folds x into total, by addition or by keeping the larger.
func (v vector) gather(largest bool, x, total Op) {
	switch {
	case v == 1 && largest:
		VMAXSD(x, total, total)
	case v == 1:
		VADDSD(x, total, total)
	case largest:
		VMAXPD(x, total, total)
	default:
		VADDPD(x, total, total)
	}
}

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8) Mem {
	return Mem{Base: base, Index: index, Scale: scale}
}

func load64(from Op) reg.GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}

func load32(from Mem) reg.GPVirtual {
	r := GP64()
	MOVL(from, r.As32())
	return r
}

// loadPair reads two adjacent uint32 values with one load.
func loadPair(from Mem) (first, second reg.GPVirtual) {
	first, second = GP64(), load64(from)
	MOVL(second.As32(), first.As32())
	SHRQ(Imm(32), second)
	return first, second
}

// stream emits a loop over one of the job's instruction streams. The body
// advances pc, and may jump to name+"_next" when it has.
func stream(name string, job reg.Register, field int, body func(pc, end reg.GPVirtual)) {
	streamFrom(name, job, field, func(reg.GPVirtual) {}, body)
}

// streamFrom is stream, with code that runs first unless the stream is empty.
func streamFrom(name string, job reg.Register, field int, enter func(pc reg.GPVirtual), body func(pc, end reg.GPVirtual)) {
	pc, end := load64(at(job, field)), load64(at(job, field+8))
	TESTQ(end, end)
	JZ(LabelRef(name + "_done"))
	LEAQ(indexed(pc, end, 4), end)
	enter(pc)
	Label(name)
	body(pc, end)
	Label(name + "_next")
	CMPQ(pc, end)
	JB(LabelRef(name))
	Label(name + "_done")
}

// peak emits a loop of independent multiplications and additions on registers.
func peak(v vector) {
	TEXT(fmt.Sprintf("spin%d", v), NOSPLIT, "func(rounds int)")
	rounds := Load(Param("rounds"), GP64())
	var r [13]reg.VecVirtual
	for i := range r {
		r[i] = v.register()
		VXORPD(r[i].AsX(), r[i].AsX(), r[i].AsX())
	}
	Label("round")
	for _, total := range r[1:] {
		x := v.register()
		v.multiply(r[0], r[0], x)
		v.gather(false, x, total)
	}
	DECQ(rounds)
	JG(LabelRef("round"))
	VZEROUPPER()
	RET()
}
