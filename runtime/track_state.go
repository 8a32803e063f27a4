package runtime

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/credence-go/credence/internal/lease"
	"github.com/credence-go/credence/internal/plan"
)

// The faults of a [TrackState].
var (
	ErrForeignState = errors.New("credence: the tracking state comes from a model of another structure")
	ErrDamagedState = errors.New("credence: the tracking state is damaged or cut short")
)

// modelID is one part of [ir.Program.Dynamics].
type modelID [16]byte

// TrackState is all that is remembered of one stream, such as an account or a
// device. Its size depends on the model, never on the number of steps. The zero
// value is a stream that has not begun, and suits any model.
//
// A state belongs to one goroutine at a time. A copy made by assignment is
// [ErrStaleCopy] once the other moves on: use [TrackState.Clone] to fork a stream.
type TrackState struct {
	model modelID
	steps uint64
	// mass is the probability of all records so far.
	mass plan.Mass
	// belief is the joint posterior of the variables that the next step depends on.
	belief []plan.Mass
	lease  lease.Lease
}

// resize readies the belief to be overwritten.
func (s *TrackState) resize(cells int) {
	if !s.lease.Renew() {
		s.belief = nil
	}
	s.belief = slices.Grow(s.belief[:0], cells)[:cells]
}

// accepts reports whether a state with this mark and so many cells suits the model.
func (t *Tracking) accepts(model *modelID, cells int) bool {
	return (*model == t.model || *model == t.network) && cells == t.beliefCells
}

// Restore sets s from what [TrackState.MarshalBinary] wrote. It fails with
// [ErrDamagedState] or [ErrForeignState], and then leaves s as it was. If s has
// held a state of this model, it does not allocate.
func (t *Tracking) Restore(s *TrackState, data []byte) error {
	if t == nil || t.prog == nil {
		return ErrForeignHandle
	}
	return s.decode(data, t)
}

// Steps returns the number of records that the stream has taken.
func (s *TrackState) Steps() uint64 { return s.steps }

// Evidence returns the probability of all the records so far.
func (s *TrackState) Evidence() Mass {
	if s.steps == 0 {
		return Mass{Frac: 1}
	}
	return Mass(s.mass)
}

// Reset begins the stream again, and keeps the memory.
func (s *TrackState) Reset() { s.steps = 0 }

// Clone returns a state that shares nothing with s.
func (s *TrackState) Clone() *TrackState {
	clone := *s
	clone.belief, clone.lease = slices.Clone(s.belief), s.lease.Clone()
	return &clone
}

// A stored state. Fixed-width numbers are little-endian.
//
//	format  1 byte
//	steps   uvarint; if 0, only the crc follows
//	model   16 bytes
//	masses  that of the evidence and then each cell of the belief: a float64 and
//	        its power of two as a varint
//	crc     uint32, CRC-32 (IEEE) of all before it
const stateFormat = 1

// AppendBinary appends the state to b. It fails only with [ErrStaleCopy].
func (s TrackState) AppendBinary(b []byte) ([]byte, error) {
	if s.steps > 0 && s.lease.Lapsed() {
		return b, ErrStaleCopy
	}
	start := len(b)
	b = binary.AppendUvarint(append(b, stateFormat), s.steps)
	if s.steps > 0 {
		b = appendMass(append(b, s.model[:]...), s.mass)
		for _, cell := range s.belief {
			b = appendMass(b, cell)
		}
	}
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b[start:])), nil
}

func appendMass(b []byte, m plan.Mass) []byte {
	return binary.AppendVarint(appendFloat(b, m.Frac), m.Exp)
}

// MarshalBinary returns the state, exactly, in about 30 bytes and 9 for each
// combination of the variables that the next step depends on.
func (s TrackState) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// UnmarshalBinary is [Tracking.Restore] with no model at hand. A state from a
// model of another structure is then refused at its next step.
func (s *TrackState) UnmarshalBinary(data []byte) error { return s.decode(data, nil) }

// MarshalText returns the binary form in base64, for JSON and the like.
func (s TrackState) MarshalText() ([]byte, error) {
	data, err := s.MarshalBinary()
	return base64.StdEncoding.AppendEncode(nil, data), err
}

// UnmarshalText is the inverse of [TrackState.MarshalText].
func (s *TrackState) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil {
		return ErrDamagedState
	}
	return s.UnmarshalBinary(data)
}

// decode checks all of data before it changes s. The tracking may be nil.
func (s *TrackState) decode(data []byte, t *Tracking) error {
	if s == nil {
		return ErrForeignHandle
	}
	end := len(data) - crc32.Size
	if end < 1 || data[0] != stateFormat || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return ErrDamagedState
	}
	if bytes.Equal(data[1:end], []byte{0}) {
		s.Reset()
		return nil
	}
	steps, n := binary.Uvarint(data[1:end])
	if n <= 0 || steps == 0 || steps > math.MaxInt64 || end-1-n < len(s.model) {
		return ErrDamagedState
	}
	model := modelID(data[1+n:])
	mass, cells, ok := cutMass(data[1+n+len(model) : end])
	count := countBelief(cells)
	switch {
	case !ok || mass.Frac == 0 || count == 0:
		return ErrDamagedState
	case t != nil && !t.accepts(&model, count):
		return ErrForeignState
	case t != nil:
		model = t.model
	}
	s.model, s.steps, s.mass = model, steps, mass
	s.resize(count)
	for i := range s.belief {
		s.belief[i], cells, _ = cutMass(cells)
	}
	return nil
}

// countBelief returns the number of cells in data, or 0 unless they are a distribution.
func countBelief(data []byte) (count int) {
	sum := 0.0
	for ; len(data) > 0; count++ {
		cell, rest, ok := cutMass(data)
		if !ok {
			return 0
		}
		sum, data = sum+cell.Float(), rest
	}
	if math.Abs(sum-1) > 1e-6 {
		return 0
	}
	return count
}

func cutMass(data []byte) (m plan.Mass, rest []byte, ok bool) {
	const floatSize, mostExp = 8, 1 << 60
	if len(data) < floatSize {
		return m, nil, false
	}
	bits := binary.LittleEndian.Uint64(data)
	exp, n := binary.Varint(data[floatSize:])
	// Only a finite number with no sign has bits below those of infinity.
	if n <= 0 || bits >= math.Float64bits(math.Inf(1)) || exp < -mostExp || exp > mostExp {
		return m, nil, false
	}
	return plan.Mass{Frac: math.Float64frombits(bits), Exp: exp}, data[floatSize+n:], true
}
