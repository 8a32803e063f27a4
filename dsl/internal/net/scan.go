package net

import (
	"bytes"
	"strings"

	"github.com/credence-go/credence/dsl/internal/imported"
)

var marks = imported.NewMarks(`{}();=|:,%"`)

// scanner holds one token of a NET file at a time.
type scanner struct {
	imported.Token
	src []byte
}

func (s *scanner) next() {
	src, i := s.src, s.End
	for comment := false; i < len(src); i++ {
		c := src[i]
		if comment = c == '%' || comment && c != '\n' && c != '\r'; !comment && c > ' ' && c != ',' {
			break
		}
	}
	s.Token = marks.Token(src, i)
}

var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n")

// text returns the current word, or the content of the current string.
func (s *scanner) text() string {
	if s.Kind == imported.String {
		return unescape.Replace(string(s.src[s.Start+1 : s.End-1]))
	}
	return string(s.src[s.Start:s.End])
}

// is reports whether the current token is the given keyword, in any case.
func (s *scanner) is(keyword string) bool {
	return s.Kind == imported.Word && bytes.EqualFold(s.src[s.Start:s.End], []byte(keyword))
}

// accept moves past the current token if it is the given mark.
func (s *scanner) accept(mark byte) bool {
	found := s.Kind == mark
	if found {
		s.next()
	}
	return found
}

// value is the text between an attribute's "=" and its ";".
type value []byte

// items yields the scanner at each word and string, whatever its parentheses.
func (v value) items(yield func(*scanner) bool) {
	s := &scanner{src: v}
	for s.next(); s.Kind != imported.EOF; s.next() {
		if s.Kind != '(' && s.Kind != ')' && !yield(s) {
			return
		}
	}
}

// words yields each item as it is written.
func (v value) words(yield func([]byte) bool) {
	v.items(func(s *scanner) bool { return yield(v[s.Start:s.End]) })
}

// list returns the text of the first n items.
func (v value) list(n int) (texts []string) {
	v.items(func(s *scanner) bool {
		texts = append(texts, s.text())
		return len(texts) < n
	})
	return texts
}

// text returns the first item, or "".
func (v value) text() string { return strings.Join(v.list(1), "") }
