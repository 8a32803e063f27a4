// Package dne reads Bayesian networks and influence diagrams in DNET-1, the text
// format of Netica.
//
// In a table the child varies fastest and the first parent slowest, however its
// parentheses nest. Findings and beliefs belong to a session, and are not read.
package dne

import (
	"cmp"
	"slices"
	"strings"

	"github.com/credence-go/credence/dsl/internal/imported"
	"github.com/credence-go/credence/internal/limits"
	"github.com/credence-go/credence/internal/mistake"
	"github.com/credence-go/credence/internal/schema"
	"github.com/credence-go/credence/model"
)

// Read parses a DNET file, which messages call file. An error starts with file,
// line and column, and wraps a [*model.Error].
func Read(file string, src []byte) (*model.Model, error) {
	p := &parser{scanner: scanner{src: src}, File: imported.File{Label: file, Src: src}, named: map[string]*node{}}
	p.next()
	if err := p.statements(imported.EOF, nil); err != nil {
		return nil, err
	}
	isParent := map[string]bool{}
	for _, n := range p.nodes {
		for _, parent := range n.parents() {
			isParent[parent] = p.named[parent] != nil
		}
	}
	var variables []*variable
	for _, n := range p.nodes {
		if !isParent[n.name] && n.isNote() {
			continue
		}
		v, err := p.declare(n)
		if err != nil {
			return nil, err
		}
		variables = append(variables, v)
	}
	for _, v := range variables {
		if err := p.define(v); err != nil {
			return nil, err
		}
	}
	return p.Done("table")
}

// variable is a node that is part of the model.
type variable struct {
	*node
	domain
	index int
	role  imported.Role
}

func (n *node) parents() []string { return n.fields["parents"].list(limits.MaxVariables) }

// has reports whether any of the fields has an entry.
func (n *node) has(keys ...string) bool {
	for _, key := range keys {
		if len(n.fields[key].list(1)) > 0 {
			return true
		}
	}
	return false
}

func (n *node) isConstant() bool {
	return n.fields["kind"].is("CONSTANT") || n.fields["kind"].is("ASSUME")
}

// isNote reports whether a node without children bears on nothing: it is a title, a
// constant of equations, the stub of a link, or has neither states nor parents.
func (n *node) isNote() bool {
	return n.isConstant() || n.fields["kind"].is("DISCONNECTED") ||
		!n.has("states", "statetitles", "numstates", "levels", "parents", "probs", "functable", "equation")
}

func (p *parser) declare(n *node) (v *variable, err error) {
	v = &variable{node: n, index: len(p.Vars)}
	switch kind := strings.ToUpper(n.fields["kind"].text()); {
	case kind == "DECISION":
		v.role = imported.Decision
	case kind == "UTILITY":
		v.role = imported.Utility
	case kind != "NATURE" && kind != "" && !n.isConstant():
		return nil, p.Unsupported(n.at, n.name, strings.ToLower(kind))
	}
	if v.role != imported.Utility {
		if v.domain, err = p.domain(n); err != nil {
			return nil, err
		}
	}
	doc := cmp.Or(n.fields["comment"].text(), n.fields["title"].text())
	if err := p.Add(n.at, v.role, n.name, v.states, doc); err != nil {
		return nil, err
	}
	if v.role == imported.Chance && v.bins != nil {
		p.Vars[v.index].Input, p.Vars[v.index].Bins = schema.Float, v.bins
		if v.descends() {
			p.Reverse(v.index)
		}
	}
	return v, nil
}

// links returns the parents of v.
func (p *parser) links(v *variable) ([]int, error) {
	for word := range v.fields["delays"].words {
		if delay, ok := imported.ParseNumber([]byte(text(word))); len(word) > 0 && (!ok || delay != 0) {
			return nil, p.Fault(v.at, mistake.Invalid, v.name, "has a link with a time delay, which cannot be imported; expand time in Netica")
		}
	}
	names := v.parents()
	for _, name := range names {
		if _, ok := p.Find(name); !ok && (name == "" || p.named[name] != nil) {
			return nil, p.Fault(v.at, mistake.Invalid, v.name, "has a disconnected link %.200q, so it is a fragment; connect it in Netica", name)
		}
	}
	return p.Resolve(v.at, slices.Values(names))
}
