package imported

import (
	"iter"
	"strconv"

	"github.com/credence-go/credence/internal/mistake"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// ParseNumber is [strconv.ParseFloat], with a short cut for the form d.ddd
// that fills most of a file. Up to 15 digits and their power of ten are both
// exact in a float64, so one division rounds correctly.
func ParseNumber(text []byte) (float64, bool) {
	if n := len(text) - 2; n > 0 && n < len(powersOfTen) && text[1] == '.' {
		digits := int64(text[0] - '0')
		plain := digits <= 9
		for _, c := range text[2:] {
			plain = plain && c-'0' <= 9
			digits = digits*10 + int64(c-'0')
		}
		if plain {
			return float64(digits) / powersOfTen[n], true
		}
	}
	x, err := strconv.ParseFloat(string(text), 64)
	return x, err == nil
}

// Words yields the pieces of text between spaces and line ends.
func Words(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for start, end := 0, 0; start < len(text); start = end + 1 {
			for end = start; end < len(text) && text[end] > ' '; {
				end++
			}
			if end > start && !yield(text[start:end]) {
				return
			}
		}
	}
}

// Expect checks that a variable's list has as many words as it should.
func Expect(variable, what string, words iter.Seq[[]byte], want int) error {
	count := 0
	for range words {
		count++
	}
	if count != want {
		return Errorf(mistake.BadTable, variable, "%q needs %d %s, and has %d", variable, want, what, count)
	}
	return nil
}

// Numbers parses the count probabilities, or the like, of a variable. It allocates
// them only once it knows that the file holds that many.
func Numbers(variable, what string, words iter.Seq[[]byte], count int) ([]float64, error) {
	if err := Expect(variable, what, words, count); err != nil {
		return nil, err
	}
	numbers := make([]float64, 0, count)
	for word := range words {
		x, ok := ParseNumber(word)
		if !ok {
			return nil, Errorf(mistake.Syntax, variable, "%q has %.40q where a number such as 0.25 should be", variable, word)
		}
		numbers = append(numbers, x)
	}
	return numbers, nil
}

// ChildFastest returns the rows of a table whose child, of width states, varies slowest.
func ChildFastest(table []float64, width int) []float64 {
	rows, turned := len(table)/width, make([]float64, len(table))
	for i, p := range table {
		turned[i%rows*width+i/rows] = p
	}
	return turned
}
