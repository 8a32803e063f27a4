package schema

import (
	"math"
	"unsafe"

	"github.com/credence-go/credence/internal/kernel"
)

// Layout says in which slot of some [Values] each input of a schema stands. It
// groups the inputs, so that the usual value of each group takes no call.
type Layout struct {
	// usual are the inputs that a kernel reads, and bySlot has them for the values that it leaves.
	usual    kernel.Sources
	bySlot   []source
	hasUsual bool
	named    []namedSource
	ids      []source
	// rare counts the sources of the groups below, which many models lack.
	rare                 int
	typed, others, lists []source
	// size and slots are above every place among the values and among the inputs.
	size, slots int
}

type source struct {
	from, slot int32
	v          *Var
}

// namedSource is a string with a few states.
type namedSource struct {
	source
	spellings *spellings
}

// The kernel has the same idea of a value, a tag and a mark.
var (
	_ = [1]struct{}{}[unsafe.Sizeof(Value{})-unsafe.Sizeof(kernel.Raw{})]
	_ = [1]struct{}{}[unsafe.Offsetof(Value{}.Text)-unsafe.Offsetof(kernel.Raw{}.Text)]
	_ = [1]struct{}{}[TagAbsent|(TagText-kernel.TagText)|(TagCell-kernel.TagCell)]
	_ = [1]struct{}{}[Absent-kernel.MarkAbsent]
)

func (x *Value) raw() *kernel.Raw { return (*kernel.Raw)(unsafe.Pointer(x)) }

// NewLayout returns the layout in which each input stands in the slot that slotOf gives.
func (s *Schema) NewLayout(slotOf func(*Var) int) *Layout {
	l := &Layout{bySlot: make([]source, s.slots)}
	for _, v := range s.Inputs {
		from := slotOf(v)
		l.add(source{int32(from), int32(v.Slot), v})
		l.size, l.slots = max(l.size, from+1), max(l.slots, v.Slot+1)
	}
	l.rare = len(l.typed) + len(l.others) + len(l.lists)
	l.hasUsual = len(l.usual.Binned)+len(l.usual.Plain)+len(l.usual.Texts) > 0
	return l
}

func (l *Layout) add(s source) {
	l.bySlot[s.slot] = s
	plain, fewBins := len(s.v.States) == 0, len(s.v.Bins) > 0 && len(s.v.Bins) <= kernel.MostBins
	switch v := s.v; {
	case v.Input == Int && plain:
		l.addPlain(s, TagInt, math.MaxUint64, Missing)
	case v.Input == Int && fewBins:
		l.addBinned(s, TagInt)
	case v.Input == Float && plain:
		l.addPlain(s, TagFloat, math.Float64bits(math.MaxFloat64)<<1, Missing)
	case v.Input == Float && fewBins:
		l.addBinned(s, TagFloat)
	case v.Input == Bool && v.truth == [2]int32{0, 1} && v.Lookup == nil:
		l.addPlain(s, TagBool, 1<<1, 0)
	case v.Input == List:
		l.lists = append(l.lists, s)
	case v.Input >= Decimal && plain:
		l.typed = append(l.typed, s)
	case v.spellings != nil:
		l.named = append(l.named, namedSource{s, v.spellings})
	case v.Input == String && !v.Exact && plain:
		l.usual.Texts = append(l.usual.Texts, s.forKernel(TagText))
	case v.Input == String && !v.Exact:
		l.ids = append(l.ids, s)
	default:
		l.others = append(l.others, s)
	}
}

func (s source) forKernel(tag Tag) kernel.Source {
	return kernel.Source{From: s.from, Slot: s.slot, Tag: uint8(tag), Optional: !s.v.Required(), Fallback: s.v.fallback, AboveFour: len(s.v.Bins) > 4}
}

func (l *Layout) addPlain(s source, tag Tag, most uint64, stateless int32) {
	l.usual.Plain = append(l.usual.Plain, kernel.PlainSource{Source: s.forKernel(tag), Most: most, Stateless: stateless})
}

func (l *Layout) addBinned(s source, tag Tag) {
	b := &s.v.bins
	if len(b.edges) == 0 || b.edges[len(b.edges)-1] <= b.edges[0] || len(b.edges) > 1 && b.edges[1] == math.MinInt64 {
		l.others = append(l.others, s)
		return
	}
	// keyOfLast returns the key at which a bin ends.
	keyOfLast := func(bin int) uint64 {
		if bin+1 < len(b.edges) {
			return uint64(b.edges[bin+1] - 1 - b.edges[0])
		}
		return uint64(math.MaxInt64 - b.edges[0])
	}
	binned := kernel.BinnedSource{Source: s.forKernel(tag), Flip: b.flip, Least: b.edges[0], Span: keyOfLast(b.bins - 1)}
	for bin := range binned.Lasts {
		binned.Lasts[bin] = keyOfLast(bin)
	}
	l.usual.Binned = append(l.usual.Binned, binned)
}
