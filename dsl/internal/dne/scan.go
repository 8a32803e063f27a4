package dne

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/credence-go/credence/internal/textfile"

	"github.com/credence-go/credence/dsl/internal/imported"
)

var marks = imported.NewMarks(`{}();=,"/`)

// scanner holds one token of a DNET file at a time.
type scanner struct {
	imported.Token
	src []byte
}

func (s *scanner) next() {
	if i, closed := s.skipSpace(); closed {
		s.Token = marks.Token(s.src, i)
	} else {
		s.Token = imported.Token{Kind: imported.Unclosed, Start: i, End: len(s.src)}
	}
}

// skipSpace returns the offset of the next token, or of a comment that is not closed.
func (s *scanner) skipSpace() (i int, closed bool) {
	for i = s.End; i < len(s.src); i++ {
		switch rest := s.src[i:]; {
		case rest[0] <= ' ':
		case bytes.HasPrefix(rest, []byte("//")):
			length := bytes.IndexAny(rest, "\r\n")
			if length < 0 {
				return len(s.src), true
			}
			i += length
		case bytes.HasPrefix(rest, []byte("/*")):
			length := bytes.Index(rest[2:], []byte("*/"))
			if length < 0 {
				return i, false
			}
			i += length + 3
		default:
			return i, true
		}
	}
	return i, true
}

func (s *scanner) token() []byte { return s.src[s.Start:s.End] }

// accept moves past the current token if it is the given mark.
func (s *scanner) accept(mark byte) bool {
	found := s.Kind == mark
	if found {
		s.next()
	}
	return found
}

// text returns a word, or the content of a string, as UTF-8. Netica writes Western
// text in Windows-1252, and other text as the escaped bytes of UTF-16 with its mark.
func text(token []byte) string {
	if len(token) > 0 && token[0] == '"' {
		token, _ = textfile.Decode(unescape(token[1 : len(token)-1]))
	}
	if !utf8.Valid(token) {
		token, _ = charmap.Windows1252.NewDecoder().Bytes(token)
	}
	return string(token)
}

// unescape reads \n and its kin, and \XX for any byte. A backslash that ends a line
// joins the next without its indent, which \| may end.
func unescape(escaped []byte) (plain []byte) {
	for {
		before, rest, found := bytes.Cut(escaped, []byte(`\`))
		plain = append(plain, before...)
		if !found {
			return plain
		}
		var code [1]byte
		escaped = rest[1:]
		if n, _ := hex.Decode(code[:], rest[:min(2, len(rest))]); n == 1 {
			plain, escaped = append(plain, code[0]), rest[2:]
		} else if i := strings.IndexByte("nrt", rest[0]); i >= 0 {
			plain = append(plain, "\n\r\t"[i])
		} else if rest[0] <= ' ' {
			escaped = bytes.TrimLeft(escaped, " \t\r\n")
		} else if rest[0] != '|' {
			plain = append(plain, rest[0])
		}
	}
}

// value is the text between a field's "=" and its ";". It is nil if there is no such field.
type value []byte

// words yields each word and string as it is written, whatever its parentheses.
// It yields nothing but a place for an entry that is left empty before a comma.
func (v value) words(yield func([]byte) bool) {
	s := &scanner{src: v}
	before := byte(imported.EOF)
	for s.next(); s.Kind != imported.EOF; s.next() {
		switch {
		case s.Kind == ',' && (before == ',' || before == '('):
			if !yield(nil) {
				return
			}
		case s.Kind != ',' && s.Kind != '(' && s.Kind != ')':
			if !yield(s.token()) {
				return
			}
		}
		before = s.Kind
	}
}

// list returns the text of the first n entries, without surrounding space.
func (v value) list(n int) (texts []string) {
	for word := range v.words {
		if len(texts) == n {
			break
		}
		texts = append(texts, strings.TrimSpace(text(word)))
	}
	return texts
}

// text returns the first entry, or "".
func (v value) text() string { return strings.Join(v.list(1), "") }

func (v value) is(keyword string) bool { return strings.EqualFold(v.text(), keyword) }
