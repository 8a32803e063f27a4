package dne

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/credence-go/credence/dsl/internal/imported"
	"github.com/credence-go/credence/internal/limits"
	"github.com/credence-go/credence/internal/mistake"
)

// maxImplied bounds the bytes that a file stands for without holding them: the fields
// that nodes inherit, and the names of states that it only counts.
const maxImplied = 16 << 20

// fields are those of a node that bear on the model.
var fields = []string{
	"kind", "discrete", "states", "statetitles", "numstates", "levels", "parents", "delays",
	"probs", "functable", "equation", "evidence", "value", "belief", "title", "comment",
}

// node is a node as the file has it, with what it inherits.
type node struct {
	at     int
	name   string
	fields map[string]value
}

type parser struct {
	scanner
	imported.File
	nodes []*node
	// named holds every node, and every class that "define node" makes.
	named   map[string]*node
	implied int
	bnets   int
}

// statements reads up to the token end: "NAME = VALUE;" or "[define] TYPE [NAME]
// [(BASES)] {...};". It keeps the fields of n, which is nil outside a node.
func (p *parser) statements(end byte, n *node) error {
	for !p.accept(end) {
		if p.accept(';') {
			continue
		}
		at := p.Start
		var words []string
		for ; p.Kind == imported.Word && len(words) < 3; p.next() {
			// A word that only looks like a known one must not be skipped as unknown.
			if bytes.ContainsFunc(p.token(), func(r rune) bool { return !unicode.IsPrint(r) }) {
				return p.unexpected("a name")
			}
			words = append(words, text(p.token()))
		}
		var err error
		switch {
		case len(words) == 0 && end == imported.EOF:
			err = p.unexpected(`"bnet"`)
		case len(words) == 0:
			err = p.unexpected(`a field or "}"`)
		case len(words) == 1 && p.accept('='):
			err = p.field(at, strings.ToLower(words[0]), n)
		default:
			err = p.object(at, words, n != nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) field(at int, key string, n *node) error {
	start := p.Start
	for p.Kind != ';' && p.Kind != '}' {
		if err := p.skip(); err != nil {
			return err
		}
	}
	if n == nil || !slices.Contains(fields, key) {
		return nil
	}
	if n.fields[key] != nil {
		return p.Fault(at, mistake.Duplicate, n.name, "has %q twice", key)
	}
	n.fields[key] = p.src[start:p.Start]
	return nil
}

// skip moves past one word, or one list or block with all that it holds.
func (p *parser) skip() error {
	lists, blocks := 0, 0
	for {
		switch kind := p.Kind; {
		case kind == '(':
			lists++
		case kind == '{':
			blocks++
		case kind == ')' && lists > 0:
			lists--
		case kind == '}' && blocks > 0:
			blocks--
		case kind == imported.EOF && blocks > 0:
			return p.unexpected(`"}"`)
		case kind == imported.Unclosed || blocks == 0 && strings.IndexByte("\x00=;)}", kind) >= 0:
			return p.unexpected(strconv.Quote([]string{";", ")"}[min(lists, 1)]))
		}
		p.next()
		if lists+blocks == 0 {
			return nil
		}
	}
}

// object reads the bnet or a node, and skips any other block, such as "visual".
func (p *parser) object(at int, words []string, inNode bool) error {
	defines := strings.EqualFold(words[0], "define") && len(words) > 1
	if defines {
		words = words[1:]
	}
	kind, name := strings.ToLower(words[0]), words[len(words)-1]
	start := p.Start
	if p.Kind == '(' || p.Kind == imported.String {
		if err := p.skip(); err != nil {
			return err
		}
	}
	bases := value(p.src[start:p.Start])
	switch {
	case p.Kind != '{' || len(words) > 2:
		return p.unexpected(`"=" or "{"`)
	case kind == "bnet" && (p.bnets > 0 || defines || len(bases) > 0):
		return p.Syntax(at, "%.200q is a second network, or builds on one; a file can hold only one", name)
	case kind == "bnet":
		p.bnets++
		p.Name = name
		p.next()
		return p.statements('}', nil)
	case kind != "node" && kind != "param":
		return p.skip()
	case inNode:
		return p.Syntax(at, `expected "}" before the node %.200q`, name)
	case len(words) < 2:
		return p.unexpected("a node's name")
	}
	n := &node{at: at, name: name, fields: map[string]value{}}
	p.next()
	if err := cmp.Or(p.statements('}', n), p.inherit(n, bases)); err != nil {
		return err
	}
	if p.named[name] != nil {
		return p.Fault(at, mistake.Duplicate, name, "is declared twice")
	}
	if len(p.named) == limits.MaxVariables {
		return p.Fault(at, mistake.TooLarge, name, "takes the model past %d variables", limits.MaxVariables)
	}
	p.named[name] = n
	if !defines && kind == "node" {
		p.nodes = append(p.nodes, n)
	}
	return nil
}

// inherit gives n each field that it lacks and one of its bases has.
func (p *parser) inherit(n *node, bases value) error {
	inherited := map[string]value{}
	for word := range bases.words {
		base := p.named[text(word)]
		if base == nil {
			return p.Fault(n.at, mistake.UnknownVariable, n.name, "inherits from %.200q, which is not defined before it", text(word))
		}
		for _, key := range fields {
			v := base.fields[key]
			if v == nil || n.fields[key] != nil {
				continue
			}
			if err := p.imply(n, len(v)); err != nil {
				return err
			}
			if other := inherited[key]; other != nil && !bytes.Equal(other, v) {
				return p.Fault(n.at, mistake.Duplicate, n.name, "inherits two values of %q; give it its own", key)
			}
			inherited[key] = v
		}
	}
	maps.Copy(n.fields, inherited)
	return nil
}

func (p *parser) imply(n *node, size int) error {
	p.implied += size
	if p.implied > maxImplied {
		return p.Fault(n.at, mistake.TooLarge, n.name, "takes inherited fields and unnamed states past %d MiB", maxImplied>>20)
	}
	return nil
}

func (p *parser) unexpected(want string) error {
	if p.Kind == imported.Unclosed {
		return p.Syntax(p.Start, "this string or comment is never closed")
	}
	return p.Unexpected(p.Start, p.End, want)
}
