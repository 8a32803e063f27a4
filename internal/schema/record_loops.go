package schema

import (
	"unsafe"

	"github.com/credence-go/credence/internal/fold"
)

func at[T any](base *T, index int32) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(base), uintptr(index)*unsafe.Sizeof(*base)))
}

// clearMarks clears the first n marks. For the few that most models have, that is
// quicker than a call.
func clearMarks(marks []Mark, n int) {
	bytes := unsafe.Slice((*byte)(unsafe.SliceData(marks)), len(marks))[:n]
	switch {
	case uint(n-8) <= 8:
		*(*[8]byte)(bytes), *(*[8]byte)(bytes[n-8:]) = [8]byte{}, [8]byte{}
	case uint(n-1) <= 2:
		bytes[0], bytes[n/2], bytes[n-1] = 0, 0, 0
	default:
		clear(bytes)
	}
}

// readNamed reads each state that is given by its index, or is spelt just as the model
// spells it. It makes no call and checks no bounds, which [Record.Read] has done. It starts
// at one source, and returns the place of the first whose value needs the table.
func (r *Record) readNamed(sources []namedSource, i int) int {
	values := unsafe.SliceData(r.Values.Slots)
	for ; uint(i) < uint(len(sources)); i++ {
		s := &sources[i]
		x := at(values, s.from)
		var in *Input
		if text := x.Text; (x.Tag == TagText || x.Tag == TagCell) && uint(len(text)-1) < longestOutlined {
			p := outline{length: len(text)}
			if len(text) >= 4 {
				p.head, p.tail = headOf(text), tailOf(text)
			} else {
				p.head = fold.WordOf1(text)
			}
			name := *s.spellings.place(p)
			if name == nil || name.outline != p {
				break
			}
			in = &name.Input
		} else if x.Tag == TagState && x.Bits < uint64(len(s.spellings.states)) {
			in = &s.spellings.states[x.Bits]
		} else {
			break
		}
		*at(unsafe.SliceData(r.Nums), s.slot), *at(unsafe.SliceData(r.States), s.slot) = in.Num, in.State
		*at(unsafe.SliceData(r.Texts), s.slot) = in.Text
	}
	return i
}
