package plan

import (
	"sync"

	"github.com/credence-go/credence/internal/kernel"
)

// A sliced step's lists depend on the lengths of its axes' spans, but not on where those
// start. Listing costs about as much as a small step, so a machine keeps the
// lists of the first patterns that it meets, in memory set aside at the start.

const (
	// mostPatterns is the most combinations of lengths, in a step whose lists are kept.
	mostPatterns = 1 << 13

	// A shelf has room for shelvedPerStep lists for each such step, up to mostShelved.
	shelvedPerStep = 128
	mostShelved    = 1 << 13
	// The room for the rows, terms and outer axes of each, on average.
	shelvedRows, shelvedTerms, shelvedAxes = 48, 16, 1
	// shelvedBytes is about the size of all that.
	shelvedBytes = 1024
	// padding is how far a tile can reach past the end of a list.
	padding = kernel.MostTile - 1
)

// shelf holds lists, and the memory that they point to.
type shelf struct {
	// lists is all the room, of which so much is used. It is read while other cores add to it.
	lists  []lists
	adding sync.Mutex
	used   int
	rows   []kernel.Row
	terms  []kernel.Term
	axes   []Axis
}

// slicedAxes returns those that evidence may hold to fewer states.
func (d *Dense) slicedAxes() (sliced []Axis) {
	for _, axes := range [2][]Axis{d.Keep, d.Sum} {
		for _, axis := range axes {
			if axis.Input >= 0 {
				sliced = append(sliced, axis)
			}
		}
	}
	return sliced
}

// patterns returns how many lengths each of a step's sliced axes may have, and the combinations of those.
// It returns none for a step whose lists are not kept.
func (d *Dense) patterns(propagates bool) (lengths []int32, patterns int) {
	patterns = 1
	for _, axis := range d.slicedAxes() {
		if !propagates {
			axis.Size = 2
		}
		if lengths, patterns = append(lengths, axis.Size), patterns*int(axis.Size); patterns > mostPatterns {
			return nil, 0
		}
	}
	return lengths, min(len(lengths), 1) * patterns
}

// ShelfBytes returns about the memory in which a machine keeps the lists of some steps.
func ShelfBytes(steps []*Dense, propagates bool) (bytes int64) {
	room := 0
	for _, d := range steps {
		_, patterns := d.patterns(propagates)
		room, bytes = room+min(patterns, shelvedPerStep), bytes+2*int64(patterns)
	}
	return bytes + int64(min(room, mostShelved))*shelvedBytes
}

// shareShelf gives one shelf to the loops that can use it. Some may be nil.
func shareShelf(loops []*loop, propagates bool) {
	s, room := new(shelf), 0
	for _, l := range loops {
		if l == nil {
			continue
		}
		if lengths, n := l.patterns(propagates); n > 0 {
			l.shelf, l.lengths, l.shelved, room = s, lengths, make([]uint16, n), room+min(n, shelvedPerStep)
		}
	}
	room = min(room, mostShelved)
	s.lists, s.rows = make([]lists, room), make([]kernel.Row, 0, room*shelvedRows)
	s.terms, s.axes = make([]kernel.Term, 0, room*shelvedTerms), make([]Axis, 0, room*shelvedAxes)
}

// listFor returns the lists of a record, from the shelf if they are there.
func (l *loop) listFor(w *workspace, spans []Span) *lists {
	start, pattern := l.origin(), int32(0)
	for i := range l.sliced {
		axis := &l.sliced[i]
		span := spans[axis.Input]
		if start = axis.advance(start, span.First); i < len(l.lengths) {
			pattern = pattern*l.lengths[i] + min(span.Count, l.lengths[i]) - 1
		}
	}
	s := &w.lists
	switch {
	case l.shelf == nil:
		l.list(w, spans)
	case l.shelved[pattern] > 0:
		s = &l.shelf.lists[l.shelved[pattern]-1]
	default:
		l.list(w, spans)
		l.shelved[pattern] = l.shelf.add(s)
	}
	s.start = start
	return s
}

// add copies lists to the shelf, and returns their place on it from 1, or 0 if there is no room.
func (s *shelf) add(from *lists) uint16 {
	if !s.adding.TryLock() {
		return 0
	}
	defer s.adding.Unlock()
	rows := len(from.Batch) + len(from.Rows) + len(from.Columns) + 2*padding
	if s.used == len(s.lists) || !hasRoom(s.rows, rows) || !hasRoom(s.terms, len(from.Terms)) || !hasRoom(s.axes, len(from.outer)) {
		return 0
	}
	s.lists[s.used] = s.keep(from)
	s.used++
	return uint16(s.used)
}

// keep returns a copy of some lists that points to the shelf's memory.
func (s *shelf) keep(from *lists) lists {
	kept := *from
	kept.Batch = copyTo(&s.rows, from.Batch, 0)
	kept.Rows = copyTo(&s.rows, from.Rows, padding)
	kept.Columns = copyTo(&s.rows, from.Columns, padding)
	kept.Terms = copyTo(&s.terms, from.Terms, 0)
	kept.outer = copyTo(&s.axes, from.outer, 0)
	return kept
}

func hasRoom[T any](items []T, more int) bool { return len(items)+more <= cap(items) }

// copyTo appends a list, and the padding past its end, and returns the copy.
func copyTo[T any](memory *[]T, list []T, padding int) []T {
	start := len(*memory)
	*memory = append(*memory, list[:len(list)+padding]...)
	return (*memory)[start : start+len(list)]
}
