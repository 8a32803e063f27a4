// Package net reads and writes Bayesian networks in Hugin's NET language.
//
// In a potential the child varies fastest, and the first parent slowest. As in
// Hugin, a row holds weights, and is divided by its sum whatever that is.
package net

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/credence-go/credence/dsl/internal/imported"
	"github.com/credence-go/credence/internal/limits"
	"github.com/credence-go/credence/internal/mistake"
	"github.com/credence-go/credence/model"
)

// Read parses the UTF-8 text of a NET file, which messages call file. It refuses
// continuous, function and instance nodes, and tables given by expressions. An error
// starts with file, line and column, and wraps a [*model.Error].
func Read(file string, src []byte) (*model.Model, error) {
	p := &parser{scanner: scanner{src: src}, File: imported.File{Label: file, Src: src}}
	p.next()
	err := p.header()
	for err == nil && p.Kind != imported.EOF {
		err = p.element()
	}
	if err != nil {
		return nil, err
	}
	return p.Done("potential")
}

type parser struct {
	scanner
	imported.File
}

// header reads the net block if there is one, or a class with all that it holds.
func (p *parser) header() error {
	if p.is("net") {
		p.next()
		values, err := p.attributes("name")
		p.Name = values["name"].text()
		return err
	}
	if !p.is("class") {
		return nil
	}
	p.next()
	p.Name = p.text()
	p.next()
	err := p.expect('{')
	for err == nil && !p.accept('}') {
		ahead := p.scanner
		if ahead.next(); ahead.Kind == '=' {
			_, _, err = p.attribute()
		} else {
			err = p.element()
		}
	}
	if err == nil && p.Kind != imported.EOF {
		return p.unexpected("the end of the file after one class")
	}
	return err
}

var roles = map[string]imported.Role{"node": imported.Chance, "decision": imported.Decision, "utility": imported.Utility}

// element reads a potential or a node, whose kind is one or two words.
func (p *parser) element() error {
	at := p.Start
	if p.is("potential") {
		return p.potential()
	}
	var words []string
	for ; p.Kind == imported.Word && len(words) < 3; p.next() {
		words = append(words, p.text())
	}
	if len(words) < 2 || p.Kind != '{' && p.Kind != ':' {
		p.End = at
		p.next()
		return p.unexpected(`"node NAME {" or "potential"`)
	}
	name, kind := words[len(words)-1], strings.ToLower(strings.Join(words[:len(words)-1], " "))
	role, ok := roles[strings.TrimPrefix(kind, "discrete ")]
	if !ok {
		return p.Unsupported(at, name, strings.TrimSuffix(kind, " node"))
	}
	values, err := p.attributes("states", "state_values", "subtype", "label", "hr_desc")
	if err != nil {
		return err
	}
	states := stateNames(values)
	if len(states) > limits.MaxStates {
		return p.TooManyStates(at, name)
	}
	return p.Add(at, role, name, states, cmp.Or(values["hr_desc"].text(), values["label"].text()))
}

// stateNames returns a node's labels. Hugin lets them be empty, and then shows
// the state's value; a state with neither is named by its position.
func stateNames(node map[string]value) []string {
	states := node["states"].list(limits.MaxStates + 1)
	values := node["state_values"].list(len(states) + 1)
	subtype := strings.ToLower(node["subtype"].text())
	for i := range states {
		switch {
		case states[i] != "":
		case subtype == "boolean" && len(states) == 2:
			states[i] = strconv.FormatBool(i == 1)
		case subtype == "number" && len(values) == len(states):
			states[i] = values[i]
		case subtype == "interval" && len(values) == len(states)+1:
			states[i] = values[i] + " - " + values[i+1]
		default:
			states[i] = strconv.Itoa(i)
		}
	}
	return states
}

func (p *parser) potential() error {
	at := p.Start
	scope, err := p.scope()
	if err != nil {
		return err
	}
	values, err := p.attributes("data", "model_data")
	if err != nil {
		return err
	}
	// Hugin makes the table anew from an expression, so data beside one may be stale.
	if len(values["model_data"].list(1)) > 0 {
		return p.Fault(at, mistake.Invalid, p.Vars[scope[0]].Name, "is defined by expressions (model_data), which cannot be imported; switch its table to manual in Hugin")
	}
	return p.Fill(at, scope[0], scope[1:], values["data"].words, scaleRows)
}

// scope reads "potential (child | parents)".
func (p *parser) scope() ([]int, error) {
	at := p.Start
	p.next()
	if err := p.expect('('); err != nil {
		return nil, err
	}
	if p.Kind != imported.Word {
		return nil, p.unexpected("a node's name")
	}
	scope, err := p.Resolve(at, func(yield func(string) bool) {
		more := yield(p.text())
		p.next()
		for more = more && p.accept('|'); more && p.Kind == imported.Word; p.next() {
			more = yield(p.text())
		}
	})
	if err != nil {
		return nil, err
	}
	return scope, p.expect(')')
}

// scaleRows divides each row of weights by its sum. It leaves a row that has no
// such meaning to be refused.
func scaleRows(table []float64, width int) {
	for row := range slices.Chunk(table, width) {
		sum := 0.0
		for _, x := range row {
			sum += x
		}
		if math.Abs(sum-1) > imported.Tolerance && sum > 0 && sum <= math.MaxFloat64 && slices.Min(row) >= -imported.Rounding*sum {
			for i := range row {
				row[i] /= sum
			}
		}
	}
}

// attributes reads a block, and returns the values of the wanted keys.
func (p *parser) attributes(wanted ...string) (map[string]value, error) {
	if err := p.expect('{'); err != nil {
		return nil, err
	}
	values := map[string]value{}
	for !p.accept('}') {
		at := p.Start
		key, v, err := p.attribute()
		if err != nil {
			return nil, err
		}
		if _, twice := values[key]; twice {
			return nil, p.Syntax(at, "%q is given twice", key)
		}
		if slices.Contains(wanted, key) {
			values[key] = v
		}
	}
	return values, nil
}

// attribute reads "key = value;", and returns the key in lower case.
func (p *parser) attribute() (key string, v value, err error) {
	key = strings.ToLower(p.text())
	// A key that only looks like a known one must not be skipped as unknown.
	if p.Kind != imported.Word || strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "", nil, p.unexpected(`an attribute or "}"`)
	}
	p.next()
	if err := p.expect('='); err != nil {
		return "", nil, err
	}
	start := p.Start
	for depth := 0; depth > 0 || p.Kind != ';'; p.next() {
		switch {
		case p.Kind == '(':
			depth++
		case p.Kind == ')' && depth > 0:
			depth--
		case p.Kind == imported.Word, p.Kind == imported.String:
		case depth == 0:
			return "", nil, p.unexpected(`";"`)
		case p.Kind != '=': // which an expression may hold
			return "", nil, p.unexpected(`")"`)
		}
	}
	v = p.src[start:p.Start]
	p.next()
	return key, v, nil
}

func (p *parser) expect(mark byte) error {
	if !p.accept(mark) {
		return p.unexpected(strconv.Quote(string(rune(mark))))
	}
	return nil
}

func (p *parser) unexpected(want string) error {
	if p.Kind == imported.Unclosed {
		return p.Syntax(p.Start, "this string is never closed")
	}
	return p.Unexpected(p.Start, p.End, want)
}
