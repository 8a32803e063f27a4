package plan

import (
	"math/bits"
	"slices"

	"github.com/credence-go/credence/internal/cost"
	"github.com/credence-go/credence/internal/kernel"
)

// This file turns runs of neighbouring dots into the packs that kernel.Pack
// describes. That changes no bit, so it is done as a plan is bound to a machine.
// The compiler orders dots and gives out slots so that many fit each pack.

// packing is a plan's dots as packs, or else as strips.
type packing struct {
	// These hold the stream of each step in which it is faster than the dots.
	packs, strips map[int][]uint32
	// pool holds constants, as they are read. It follows the slots in scratch memory.
	pool []float64
}

func wholeLines(slots int) int { return (slots + Line - 1) / Line * Line }

func (p *Plan) packed() *packing {
	if p.packing.Load() == nil {
		p.packing.Store(p.pack())
	}
	return p.packing.Load().(*packing)
}

func (p *Plan) pack() *packing {
	var packed *packing
	switch {
	case !kernel.CanStrip() || p.writesConstants():
		return new(packing)
	case kernel.CanPack():
		packed = newPacker(p).encodeSteps()
	default:
		packed = newStripper(p).encodeSteps()
	}
	// Slots are written as 32-bit counts of bytes.
	if wholeLines(int(p.Slots))+len(packed.pool) > MaxSlots {
		return new(packing)
	}
	return packed
}

// writesConstants reports whether a constant could change, which no compiler asks for.
func (p *Plan) writesConstants() bool {
	first := int(p.Slots)
	for pick := range picks(p.Picks) {
		first = min(first, pick.slot)
	}
	for _, in := range p.Indicators {
		first = min(first, int(in.Slot))
	}
	for _, f := range p.InputFactors {
		first = min(first, int(f.Slot))
	}
	for _, step := range p.Steps {
		for d := range dots(step.Dots) {
			first = min(first, int(d.result/slotBytes))
		}
		if step.Dense != nil {
			first = min(first, int(step.Dense.Out))
		}
	}
	return first < len(p.Constants)
}

type packer struct {
	*packing
	plan *Plan
	// sources is that of the pack last found.
	sources Sources
	// pooled finds a pack's constants, by the slot of each lane's.
	pooled map[[Line]uint32]pooledLine
	// open holds the slots that the last line of the pool copies.
	open []uint32
}

func newPacker(p *Plan) *packer {
	return &packer{plan: p, packing: &packing{packs: map[int][]uint32{}}, pooled: map[[Line]uint32]pooledLine{}}
}

func (k *packer) encodeSteps() *packing {
	for i, step := range k.plan.Steps {
		if k.pays(step.Dots) {
			k.packs[i] = k.encode(step.Dots)
		}
	}
	return k.packing
}

// pooledLine is the first slot of a line of the pool, and where in it each lane's constant is.
type pooledLine struct {
	slot uint32
	from [Line]uint8
}

func (k *packer) lineOf(slot uint32) int32 {
	if int(slot/slotBytes) < len(k.plan.Constants) {
		return ConstantLine
	}
	return int32(slot / slotBytes / Line)
}

// take returns the dots at the start of a group that make one pack. Each has size words.
func (k *packer) take(group []uint32, size int) []uint32 {
	var buffer [2 * MaxTerms]int32
	var written uint
	lines, line := buffer[:size-1], group[0]/slotBytes/Line
	for at := 0; at < len(group); at += size {
		result := group[at] / slotBytes
		if result/Line != line || written>>(result%Line)&1 == 1 {
			return group[:at]
		}
		for i, slot := range group[at+1 : at+size] {
			if slot/slotBytes/Line == line && written>>(slot/slotBytes%Line)&1 == 1 {
				return group[:at]
			}
			lines[i] = k.lineOf(slot)
		}
		switch {
		case at == 0:
			k.sources.Start(lines)
		case !k.sources.fits(lines):
			return group[:at]
		default:
			k.sources.Add(lines)
		}
		written |= 1 << (result % Line)
	}
	return group
}

// pays reports whether the packs of a stream would be faster than its dots.
func (k *packer) pays(code []uint32) bool {
	saved := -cost.PackStream
	for kind, group := range dotGroups(code) {
		size := dotSize(kind)
		saved += float64(float64(len(group)/size) * cost.Dot(size/2))
		for len(group) > 0 {
			group = group[len(k.take(group, size)):]
			saved -= k.sources.Cycles()
		}
	}
	return saved > 0
}

func (k *packer) encode(code []uint32) (packs []uint32) {
	var operands [2 * MaxTerms]kernel.Permutation
	header := 0
	for kind, group := range dotGroups(code) {
		for size := dotSize(kind); len(group) > 0; {
			taken := k.take(group, size)
			pack := kernel.Pack{Operands: operands[:size-1], Largest: kind >= MaxTerms}
			k.fill(&pack, taken)
			if len(packs) == 0 || packs[header] != pack.Kind() {
				header, packs = len(packs), append(packs, pack.Kind(), 0)
			}
			packs[header+1]++
			packs, group = pack.Append(packs), group[len(taken):]
		}
	}
	return slices.Clone(packs)
}

// fill describes the dots that take last returned.
func (k *packer) fill(pack *kernel.Pack, taken []uint32) {
	size := 1 + len(pack.Operands)
	pack.Result = taken[0] / slotBytes / Line * Line
	for at := 0; at < len(taken); at += size {
		pack.Mask |= 1 << (taken[at] / slotBytes % Line)
	}
	readings, shared, swap := [2]kernel.Reading{kernel.TwoLines, kernel.TwoLines}, [2][2]int32{}, 0
	for side := 0; side < 2 && !pack.Largest; side++ {
		readings[side], shared[side] = k.sources.reading(side)
	}
	if readings[0] > readings[1] {
		swap = 1
	}
	for i := range pack.Operands {
		var slots [Line]uint32
		for at := 0; at < len(taken); at += size {
			slots[taken[at]/slotBytes%Line] = taken[at+1+i]
		}
		lines := k.sources.lines[i]
		if readings[i%2] == kernel.Shared {
			lines = shared[i%2]
		}
		pack.Operands[i^swap], pack.Readings[i%2^swap] = k.permutation(&slots, pack.Mask, lines), readings[i%2]
	}
}

// permutation brings a slot from one of two lines to each lane of the mask.
func (k *packer) permutation(slots *[Line]uint32, mask uint8, lines [2]int32) (p kernel.Permutation) {
	var constants uint8
	for lane, slot := range slots {
		line := k.lineOf(slot)
		if mask>>lane&1 == 0 {
			continue
		}
		if line != lines[0] {
			p.From[lane] = Line
		}
		if line == ConstantLine {
			constants |= 1 << lane
		} else {
			p.From[lane] += uint8(slot / slotBytes % Line)
		}
	}
	var pooled pooledLine
	if constants != 0 {
		pooled = k.poolLine(*slots, constants)
	}
	for lane, from := range pooled.from {
		p.From[lane] += from
	}
	for i, line := range lines {
		if p.Lines[i] = uint32(line * Line); line == ConstantLine {
			p.Lines[i] = pooled.slot
		}
	}
	return p
}

// poolLine returns a line that holds the constants of the masked lanes.
func (k *packer) poolLine(slots [Line]uint32, mask uint8) pooledLine {
	const unused = 1 // no slot is written so
	same, first := true, slots[bits.TrailingZeros8(mask)]/slotBytes/Line
	var line pooledLine
	for lane, slot := range slots {
		if mask>>lane&1 == 0 {
			slots[lane] = unused
		} else {
			same, line.from[lane] = same && slot/slotBytes/Line == first, uint8(slot/slotBytes%Line)
		}
	}
	if same {
		line.slot = first * Line
		return line
	}
	if known, ok := k.pooled[slots]; ok {
		return known
	}
	wanted := 0
	for lane, slot := range slots {
		if slot != unused && !slices.Contains(k.open, slot) && !slices.Contains(slots[:lane], slot) {
			wanted++
		}
	}
	if len(k.pool) == 0 || len(k.open)+wanted > Line {
		k.pool, k.open = append(k.pool, make([]float64, Line)...), k.open[:0]
	}
	start := len(k.pool) - Line
	line.slot = uint32(wholeLines(int(k.plan.Slots)) + start)
	for lane, slot := range slots {
		if slot == unused {
			continue
		}
		if !slices.Contains(k.open, slot) {
			k.pool[start+len(k.open)], k.open = k.plan.Constants[slot/slotBytes], append(k.open, slot)
		}
		line.from[lane] = uint8(slices.Index(k.open, slot))
	}
	k.pooled[slots] = line
	return line
}
