package kernel

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/credence-go/credence/internal/fold"
)

//go:generate go run -C gen ./record -out ../record_amd64.s -pkg kernel

// This file reads the usual values of a record for package schema, which defines what
// they mean and reads all the others. It checks no bounds.

// Raw is a value as the host gave it. One whose Tag is 0 is absent.
type Raw struct {
	Tag  uint8
	Bits uint64
	Text string
}

// The tags of text, and the mark of an input that is absent.
const (
	TagText    = 8
	TagCell    = 10
	MarkAbsent = 1
)

// Source says which raw value an input takes, and in which slot it goes.
type Source struct {
	From, Slot int32
	// Fallback is the state of a number that is Optional and absent.
	Fallback int32
	// Tag is that of a number's usual value.
	Tag      uint8
	Optional bool
	// AboveFour says that a number has more than four bins.
	AboveFour bool
}

// PlainSource is a bool, or a number with no states.
type PlainSource struct {
	Source
	// Most bounds the value's bits without the sign, so that a float is finite.
	Most uint64
	// Stateless is -1 for a number, and 0 for a bool, whose value is its state.
	Stateless int32
}

// MostBins is how many bins a [BinnedSource] may have.
const MostBins = 8

// BinnedSource is a number with few bins. Its key is its bits, XORed with Flip if they are
// negative, less Least. The bins hold the keys up to Span, and all but one end at one of Lasts.
type BinnedSource struct {
	Source
	Flip, Least int64
	Span        uint64
	Lasts       [MostBins - 1]uint64
}

// Sources lists the inputs to read. Texts are strings with no states, whose usual value
// is up to 16 visible ASCII characters.
type Sources struct {
	Binned []BinnedSource
	Plain  []PlainSource
	Texts  []Source
}

// Record points at the first entry of each array that holds inputs by their slots.
type Record struct {
	Marks  *uint8
	States *int32
	Nums   *uint64
	Texts  *string
	// Words holds each text in lower case.
	Words *[16]byte
	// Left takes the slots whose values were not usual.
	Left *int32
}

func entry[T any](base *T, index int32) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(base), uintptr(index)*unsafe.Sizeof(*base)))
}

func readRecordPortable(s *Sources, values *Raw, r *Record) int {
	return int(r.readTexts(s.Texts, values, r.readPlain(s.Plain, values, r.readBinned(s.Binned, values, 0))))
}

// leave deals with a number that is not usual, and returns how many slots are then left.
func (r *Record) leave(s *Source, x *Raw, left int32) int32 {
	if x.Tag != 0 || !s.Optional {
		*entry(r.Left, left) = s.Slot
		return left + 1
	}
	*entry(r.Marks, s.Slot), *entry(r.Nums, s.Slot), *entry(r.States, s.Slot) = MarkAbsent, 0, s.Fallback
	return left
}

// lessIfAbove takes 1 from n if x is above last, by the processor's borrow.
func lessIfAbove(n, x, last uint64) uint64 {
	_, borrow := bits.Sub64(last, x, 0)
	n, _ = bits.Sub64(n, 0, borrow)
	return n
}

// readBinned takes no branch on a bin, because real values are unpredictable.
func (r *Record) readBinned(sources []BinnedSource, values *Raw, left int32) int32 {
	for i := range sources {
		s := &sources[i]
		x := entry(values, s.From)
		key := uint64((int64(x.Bits) ^ int64(x.Bits)>>63&s.Flip) - s.Least)
		if x.Tag != s.Tag || key > s.Span {
			left = r.leave(&s.Source, x, left)
			continue
		}
		below := lessIfAbove(lessIfAbove(lessIfAbove(0, key, s.Lasts[0]), key, s.Lasts[1]), key, s.Lasts[2])
		for edge := 3; s.AboveFour && edge < len(s.Lasts); edge++ {
			below = lessIfAbove(below, key, s.Lasts[edge])
		}
		*entry(r.Nums, s.Slot), *entry(r.States, s.Slot) = x.Bits, -int32(below)
	}
	return left
}

func (r *Record) readPlain(sources []PlainSource, values *Raw, left int32) int32 {
	for i := range sources {
		s := &sources[i]
		x := entry(values, s.From)
		if x.Tag != s.Tag || x.Bits<<1 > s.Most {
			left = r.leave(&s.Source, x, left)
			continue
		}
		*entry(r.Nums, s.Slot), *entry(r.States, s.Slot) = x.Bits, int32(x.Bits)|s.Stateless
	}
	return left
}

func (r *Record) readTexts(sources []Source, values *Raw, left int32) int32 {
	for i := range sources {
		if s := &sources[i]; !r.ReadText(s.Slot, entry(values, s.From)) {
			*entry(r.Left, left) = s.Slot
			left++
		}
	}
	return left
}

// ReadText reads one text, and reports whether it was usual. Assembly stores no pointers,
// so [ReadRecord] may leave a usual text unless its slot last held one. It may also leave
// one that starts in the last 16 bytes of a page.
func (r *Record) ReadText(slot int32, x *Raw) bool {
	text, words := x.Text, entry(r.Words, slot)
	if x.Tag != TagText && x.Tag != TagCell || uint(len(text)-1) >= uint(len(words)) {
		return false
	}
	var key uint64
	var ok bool
	if len(text) >= 8 {
		p := fold.PlainOf(text)
		ok, p = p.Visible(), p.Lower()
		key = p.Key(len(text))
		p.Put(words, len(text))
	} else {
		if len(text) >= 4 {
			key = fold.WordOf4(text)
		} else {
			key = fold.WordOf1(text)
		}
		key, ok = fold.PlainKey(key, len(text))
		binary.LittleEndian.PutUint64(words[:], key)
	}
	if ok {
		*entry(r.Nums, slot), *entry(r.States, slot), *entry(r.Texts, slot) = key, -1, unsafe.String(&words[0], len(text))
	}
	return ok
}
