package imported

import "strings"

// A token's kind is one of these, or the punctuation mark itself.
const (
	EOF      = 0
	Word     = 'w' // a name, keyword or number
	String   = 's'
	Unclosed = 'u' // a string or comment that never ends
)

// Token is a place in a file of words, marks and quoted strings, such as NET or DNET.
type Token struct {
	Kind       byte
	Start, End int
}

// Marks holds the bytes that end a word.
type Marks [256]bool

// NewMarks returns white space and the given punctuation.
func NewMarks(punctuation string) *Marks {
	m := new(Marks)
	for c := range m {
		m[c] = c <= ' ' || strings.ContainsRune(punctuation, rune(c))
	}
	return m
}

// Token returns the one that starts at an offset. In a string, a backslash escapes any byte.
func (m *Marks) Token(src []byte, start int) Token {
	switch {
	case start == len(src):
		return Token{EOF, start, start}
	case src[start] == '"':
		for i := start + 1; i < len(src); i++ {
			switch src[i] {
			case '\\':
				i++
			case '"':
				return Token{String, start, i + 1}
			}
		}
		return Token{Unclosed, start, len(src)}
	case m[src[start]]:
		return Token{src[start], start, start + 1}
	}
	end := start
	for end < len(src) && !m[src[end]] {
		end++
	}
	return Token{Word, start, end}
}
