package schema

import (
	"math"
	"unsafe"

	"github.com/credence-go/credence/internal/fold"
	"github.com/credence-go/credence/internal/kernel"
)

// Inputs holds a record's values as expressions and plans read them, each at its
// [Var.Slot].
type Inputs struct {
	// Marks is Invalid for a required input that is absent, too.
	Marks []Mark
	// States holds the state of an input that has states: its default if it is
	// absent, or else Missing; and NoState if it is invalid or outside every bin.
	States []int32
	// Nums holds a present input's int64, the bits of its float64, 0 or 1 for a
	// bool, or the [fold.Key] of its text.
	Nums []uint64
	// Highs holds the second word of a decimal, a time or an address: see [Input].
	Highs []uint64
	// Texts holds a present string: folded and trimmed, or as it came if it is exact.
	Texts []string
	// Lists holds the items of a present list.
	Lists []Items
	// Env is that of the schema.
	Env Env
}

// Record turns one record's raw values into inputs. It belongs to one goroutine.
type Record struct {
	// Values and Layout may be pointed at other values, and at where the inputs
	// stand among those. At first each input stands at its [Var.Position].
	Values *Values
	Layout *Layout
	Inputs
	// Faulty is the first input, in the model's order, that has a Fault, or nil.
	Faulty *Var
	Fault  Fault
	// Item says more if Faulty is a list and the fault is that of an item.
	Item ItemFault

	texts fold.Buffer
	// words holds each short text, at its slot.
	words [][16]byte
	// arrays is the record as the kernel takes it, and left the slots that it did not read.
	arrays kernel.Record
	left   []int32
	lists  ListReader
}

// NewRecord returns a record in which every input is absent.
func (s *Schema) NewRecord() *Record {
	n := s.slots
	r := &Record{
		Values: &Values{Slots: make([]Value, len(s.Inputs))}, Layout: s.own, words: make([][16]byte, n), left: make([]int32, n),
		Inputs: Inputs{
			Marks: make([]Mark, n), States: make([]int32, n), Nums: make([]uint64, n),
			Highs: make([]uint64, n), Texts: make([]string, n), Lists: make([]Items, n), Env: s.Env,
		},
	}
	r.arrays = kernel.Record{
		Marks: (*uint8)(unsafe.SliceData(r.Marks)), States: unsafe.SliceData(r.States), Nums: unsafe.SliceData(r.Nums),
		Texts: unsafe.SliceData(r.Texts), Words: unsafe.SliceData(r.words), Left: unsafe.SliceData(r.left),
	}
	return r
}

// Read fills the inputs from the values. It gives what [Var.Read] would for each.
func (r *Record) Read() {
	l := r.Layout
	r.Values.Grow(l.size)
	r.texts.Reset()
	if r.Faulty != nil {
		r.Faulty, r.Fault = nil, NoFault
	}
	_ = r.words[:l.slots]        // the loops check no bounds
	clearMarks(r.Marks, l.slots) // whatever is not present says so
	// Ids come first, so that other work fills the wait for their hashes.
	for i := range l.ids {
		r.readID(l.ids[i].v, r.valueOf(&l.ids[i]))
	}
	for i := 0; i < len(l.named); i++ {
		if i = r.readNamed(l.named, i); i < len(l.named) {
			r.read(l.named[i].v, r.valueOf(&l.named[i].source))
		}
	}
	if l.hasUsual {
		if n := kernel.ReadRecord(&l.usual, unsafe.SliceData(r.Values.Slots).raw(), &r.arrays); n > 0 {
			r.readLeft(r.left[:n])
		}
	}
	if l.rare > 0 {
		r.readRare(l)
	}
}

func (r *Record) valueOf(s *source) *Value { return &r.Values.Slots[s.from] }

// readLeft reads the slots that the kernel has left.
func (r *Record) readLeft(slots []int32) {
	for _, slot := range slots {
		s := &r.Layout.bySlot[slot]
		if x := r.valueOf(s); s.v.Input != String {
			r.readNumber(s.v, x)
		} else if !r.arrays.ReadText(slot, x.raw()) {
			r.readText(s.v, x)
		}
	}
}

func (r *Record) readRare(l *Layout) {
	for _, s := range l.typed {
		x := r.valueOf(&s)
		if num, high, ok := s.v.usualNumber(x); ok {
			r.Nums[s.slot], r.Highs[s.slot], r.States[s.slot] = num, high, Missing
		} else {
			r.read(s.v, x)
		}
	}
	for _, s := range l.others {
		r.read(s.v, r.valueOf(&s))
	}
	if len(l.lists) > 0 {
		r.readLists(l.lists)
	}
}

// readID is [Record.read] for a string with a lookup or many states. It folds, hashes
// and compares the usual id in registers.
func (r *Record) readID(v *Var, x *Value) {
	text, lookup := x.Text, v.Lookup
	if x.Tag != TagText && x.Tag != TagCell || uint(len(text)-8) > 8 || lookup == nil || lookup.alike != nil || !fold.PlainOf(text).Visible() {
		r.readText(v, x)
		return
	}
	id, slot := fold.PlainOf(text).Lower(), v.Slot
	id.Put(&r.words[slot], len(text))
	key, folded := id.Key(len(text)), View(r.words[slot][:len(text)])
	state := lookup.Unlisted
	if i := lookup.ids.PlainPosition(id, len(text), key); i >= 0 {
		state = lookup.State(i)
	} else if i == fold.Unsettled || state < 0 || text[0] <= '9' && lookup.ids.Damaged(folded) {
		r.readText(v, x)
		return
	}
	r.Nums[slot], r.States[slot], r.Texts[slot] = key, int32(state), folded
}

// readText is [Record.read] for a string that the loops did not take.
func (r *Record) readText(v *Var, x *Value) {
	if x.Tag != TagText && x.Tag != TagCell {
		r.read(v, x)
		return
	}
	switch folded, key, _ := r.texts.Name(x.Text); {
	case folded != "" && len(v.States) == 0:
		r.Nums[v.Slot], r.States[v.Slot], r.Texts[v.Slot] = key, Missing, folded
	case folded != "" && v.Lookup != nil:
		if state, name, fault := v.findID(x.Text, folded, key); fault == NoFault && len(name) == len(folded) {
			r.Nums[v.Slot], r.States[v.Slot], r.Texts[v.Slot] = key, state, name
		} else {
			r.read(v, x)
		}
	default:
		r.read(v, x)
	}
}

// readNumber is [Record.read] for a number or a bool that the loops did not take. It
// makes no [Input] of what JSON and CSV usually have for a number.
func (r *Record) readNumber(v *Var, x *Value) {
	tag, num := x.Tag, x.Bits
	if tag == TagNumeral || tag == TagCell {
		number := ParseNumber(x.Text)
		tag, num = number.Tag, number.Bits
	}
	if tag == TagInt && v.Input == Float {
		tag, num = TagFloat, math.Float64bits(float64(int64(num)))
	}
	state := Missing
	usual := tag == TagInt && v.Input == Int || tag == TagFloat && v.Input == Float && num<<1 < 0x7ff<<53
	if usual && len(v.Bins) > 0 {
		state = v.bins.find(num)
		usual = state >= 0
	}
	switch {
	case usual:
		r.Nums[v.Slot], r.States[v.Slot] = num, state
	case tag == TagAbsent && !v.Required():
		r.Marks[v.Slot], r.States[v.Slot], r.Nums[v.Slot] = Absent, v.fallback, 0
	default:
		r.read(v, x)
	}
}

func (r *Record) read(v *Var, x *Value) {
	in := v.Read(Value{x.Tag, x.Bits, x.Text}, &r.texts)
	r.store(v, &in)
}

func (r *Record) store(v *Var, in *Input) {
	r.Marks[v.Slot], r.States[v.Slot], r.Nums[v.Slot] = in.Mark, in.State, in.Num
	r.Highs[v.Slot] = in.High
	if v.Input == String {
		r.Texts[v.Slot] = in.Text
	}
	if in.Fault != NoFault && (r.Faulty == nil || v.Index < r.Faulty.Index) {
		r.Faulty, r.Fault = v, in.Fault
	}
}

// Set gives an input a raw value. The record must have its own layout.
func (r *Record) Set(v *Var, x Value) { r.Values.Set(v.Position, x) }
