package kernel

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"
)

const testSlots = 9

type testRecord struct {
	marks  [testSlots]uint8
	states [testSlots]int32
	nums   [testSlots]uint64
	texts  [testSlots]string
	left   []int32
}

// readWith reads values into a record whose slots have held usual texts.
func readWith(read func(*Sources, *Raw, *Record) int, s *Sources, values []Raw) *testRecord {
	got, words := &testRecord{left: make([]int32, testSlots)}, new([testSlots][16]byte)
	r := &Record{&got.marks[0], &got.states[0], &got.nums[0], &got.texts[0], &words[0], &got.left[0]}
	for _, text := range s.Texts {
		r.ReadText(text.Slot, &Raw{Tag: TagText, Text: "before"})
	}
	got.left = got.left[:read(s, &values[0], r)]
	got.left = slices.DeleteFunc(got.left, func(slot int32) bool {
		i := slices.IndexFunc(s.Texts, func(text Source) bool { return text.Slot == slot })
		return i >= 0 && endsPage(values[s.Texts[i].From].Text) && r.ReadText(slot, &values[s.Texts[i].From])
	})
	for _, slot := range got.left {
		got.texts[slot] = ""
	}
	return got
}

func endsPage(text string) bool {
	return uintptr(unsafe.Pointer(unsafe.StringData(text)))%4096 >= 4096-16
}

func TestRecordsAreReadAsByTheirTwin(t *testing.T) {
	testRecordReader(t, ReadRecord)
}

func testRecordReader(t *testing.T, read func(*Sources, *Raw, *Record) int) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	small := func() uint64 { return uint64(rng.Int64N(24) - 8) }
	for range 5000 {
		var s Sources
		values := make([]Raw, testSlots)
		for slot, from := range rng.Perm(testSlots) {
			source := Source{int32(from), int32(slot), rng.Int32N(3) - 1, 2, rng.IntN(2) == 0, rng.IntN(2) == 0}
			text := []byte("aZ@[`{Az!~09bCdEfG"[:rng.IntN(19)])
			if len(text) > 0 && rng.IntN(3) == 0 {
				text[rng.IntN(len(text))] = byte(rng.IntN(256))
			}
			values[from] = Raw{[]uint8{0, 1, 2, 2, 2, TagText, TagText, TagCell, 9, TagText | 0x80}[rng.IntN(10)], small(), string(text)}
			switch rng.IntN(3) {
			case 0:
				b := BinnedSource{Source: source, Flip: rng.Int64N(2) * 3, Least: -rng.Int64N(8), Span: rng.Uint64N(20)}
				for i := range b.Lasts {
					b.Lasts[i] = rng.Uint64N(20)
				}
				slices.Sort(b.Lasts[:])
				s.Binned = append(s.Binned, b)
			case 1:
				s.Plain = append(s.Plain, PlainSource{source, small(), -rng.Int32N(2)})
			default:
				s.Texts = append(s.Texts, source)
			}
		}
		if got, want := readWith(read, &s, values), readWith(readRecordPortable, &s, values); !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v of %+v:\ngot  %+v\nwant %+v", s, values, got, want)
		}
	}
}
