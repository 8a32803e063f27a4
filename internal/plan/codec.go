package plan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"
)

// A plan is stored as its fields, in the order of (*codec).plan, little-endian.
// A flag is one byte, and a list is a uint32 count and then its items. Only a plan
// that has a propagation goes on past its steps.

// AppendBinary appends the plan's stored form to b.
func (p *Plan) AppendBinary(b []byte) ([]byte, error) {
	c := codec{data: b}
	c.plan(p)
	return c.data, c.err
}

// Decode reads a plan that [Plan.AppendBinary] wrote, and validates it.
func Decode(b []byte) (*Plan, error) {
	p, c := new(Plan), codec{data: b, reading: true}
	c.plan(p)
	if c.err == nil && len(c.data) > 0 {
		c.err = errors.New("bytes follow its end")
	}
	if c.err == nil {
		c.err = p.Validate()
	}
	if c.err != nil {
		return nil, fmt.Errorf("damaged plan: %w", c.err)
	}
	return p, nil
}

// codec moves values to or from data, so that one walk defines both directions.
type codec struct {
	data    []byte
	reading bool
	err     error
}

func (c *codec) plan(p *Plan) {
	c.values(&p.Slots, &p.Shift, &p.Floor, &p.Least, &p.SideBySide, &p.Chosen)
	list(c, &p.Cards)
	list(c, &p.Outputs)
	list(c, &p.Constants)
	list(c, &p.Tables)
	list(c, &p.Picks)
	list(c, &p.Indicators)
	list(c, &p.Ratios)
	list(c, &p.InputFactors)
	list(c, &p.BestStates)
	list(c, &p.BestMass)
	resize(c, &p.Choices, 26)
	for i := range p.Choices {
		choice := &p.Choices[i]
		for _, view := range []*View{&choice.A, &choice.B} {
			c.values(&view.Table, &view.Offset)
			list(c, &view.Slots)
		}
		list(c, &choice.Known)
		list(c, &choice.Free)
	}
	resize(c, &p.Steps, 5)
	for i := range p.Steps {
		step := &p.Steps[i]
		list(c, &step.Dots)
		if d := optional(c, &step.Dense); d != nil {
			c.values(&d.A.Table, &d.A.Offset, &d.B.Table, &d.B.Offset, &d.Out, &d.Run, &d.Spread, &d.Max)
			list(c, &d.Keep)
			list(c, &d.Sum)
			list(c, &d.Scrub)
		}
	}
	if c.reading && len(c.data) > 0 {
		p.Propagation = new(Propagation)
	}
	if g := p.Propagation; g != nil {
		list(c, &g.Variables)
		list(c, &g.Schedule)
		resize(c, &g.Constraints, 8)
		for i := range g.Constraints {
			list(c, &g.Constraints[i].Scope)
			list(c, &g.Constraints[i].Boxes)
		}
	}
}

func (c *codec) values(pointers ...any) {
	for _, v := range pointers {
		switch {
		case c.err != nil:
		case c.reading:
			var n int
			n, c.err = binary.Decode(c.data, binary.LittleEndian, v)
			c.data = c.data[n:]
		default:
			c.data, c.err = binary.Append(c.data, binary.LittleEndian, v)
		}
	}
}

// optional moves whether a part is present, and returns it for its fields to follow.
func optional[T any](c *codec, part **T) *T {
	present := *part != nil
	if c.values(&present); present && c.reading {
		*part = new(T)
	}
	return *part
}

// resize moves the length of a list whose items take at least itemBytes each.
func resize[T any](c *codec, items *[]T, itemBytes int) {
	n := uint32(len(*items))
	if c.values(&n); !c.reading || c.err != nil || n == 0 {
		return
	}
	if int64(n) > int64(len(c.data)/itemBytes) {
		c.err = errors.New("a list is longer than the file")
		return
	}
	*items = make([]T, n)
}

// list moves items that hold only numbers, with no padding between them.
func list[T any](c *codec, items *[]T) {
	size := int(unsafe.Sizeof(*new(T)))
	resize(c, items, size)
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		c.values(*items)
		return
	}
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*items))), size*len(*items))
	if c.reading {
		c.data = c.data[copy(raw, c.data):]
	} else {
		c.data = append(c.data, raw...)
	}
}
