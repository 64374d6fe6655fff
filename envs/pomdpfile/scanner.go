package pomdpfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// word is a name, a number, a colon or a star. Its text is empty at the end of the file.
type word struct {
	text string
	line int
}

func (w word) String() string {
	if w.text == "" {
		return "the end of the file"
	}
	return fmt.Sprintf("%.60q", w.text)
}

// scanner splits a file into words. Line ends are plain space.
type scanner struct {
	// next is the word that take will return, and after is the one that follows it.
	next, after word
	rest        string
	line        int
	// lastLine is that of the latest word, so that the end of the file is not put among trailing comments.
	lastLine int
}

func newScanner(content []byte, reserve gym.Reserve) (*scanner, error) {
	if err := reserve(2 * len(content)); err != nil {
		return nil, err
	}
	// Windows saves "Unicode" text as UTF-16, with a mark.
	text, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	s := &scanner{rest: string(text), line: 1, lastLine: 1}
	s.take()
	s.take()
	return s, nil
}

func (s *scanner) atEnd() bool { return s.next.text == "" }

func (s *scanner) take() word {
	taken := s.next
	s.next = s.after
	s.after = s.scan()
	return taken
}

// accept takes the next word if it is the given one.
func (s *scanner) accept(text string) bool {
	if s.next.text != text {
		return false
	}
	s.take()
	return true
}

// atStatement reports whether a list of names or numbers has ended. No word is reserved: an action may be called R.
func (s *scanner) atStatement() bool {
	if s.next.text == "start" && (s.after.text == "include" || s.after.text == "exclude") {
		return true
	}
	return s.atEnd() || s.after.text == ":"
}

func (s *scanner) scan() word {
	s.skipSpace()
	if s.rest == "" {
		return word{line: s.lastLine}
	}
	length := strings.IndexFunc(s.rest, endsWord)
	if length < 0 {
		length = len(s.rest)
	}
	// A colon or a star is a word by itself.
	length = max(length, 1)
	w := word{s.rest[:length], s.line}
	s.rest = s.rest[length:]
	s.lastLine = s.line
	return w
}

func (s *scanner) skipSpace() {
	inComment := false
	for s.rest != "" {
		c, size := utf8.DecodeRuneInString(s.rest)
		switch {
		case c == '\n', c == '\r' && !strings.HasPrefix(s.rest, "\r\n"):
			s.line++
			inComment = false
		case c == '#':
			inComment = true
		case !inComment && !unicode.IsSpace(c):
			return
		}
		s.rest = s.rest[size:]
	}
}

func endsWord(c rune) bool { return c == ':' || c == '*' || c == '#' || unicode.IsSpace(c) }

// atNumber reports whether the next word is meant as a number, well written or not.
func (s *scanner) atNumber() bool { return beginsNumber(s.next.text) }

func beginsNumber(text string) bool {
	return text != "" && strings.IndexByte("0123456789.+-", text[0]) >= 0
}

func (s *scanner) number() (float64, error) {
	w := s.take()
	// The format lets a sign stand apart from its digits.
	if (w.text == "-" || w.text == "+") && s.atNumber() {
		w.text += s.take().text
	}
	value, err := strconv.ParseFloat(w.text, 64)
	if math.Abs(value) > tabular.LargestNumber || math.IsNaN(value) {
		return 0, onLine(w.line, "expected a number within ±%g, but found %v", tabular.LargestNumber, w)
	}
	// Go also reads hexadecimal and underscores.
	if err != nil || strings.ContainsAny(w.text, "xX_") {
		return 0, onLine(w.line, "expected a number, but found %v", w)
	}
	return value, nil
}

func (s *scanner) probability() (float64, error) {
	// Arithmetic such as 1 - 0.9 - 0.1 leaves a zero within this.
	const noise = 1e-12
	line := s.next.line
	p, err := s.number()
	if err != nil {
		return 0, err
	}
	if p < -noise || p > 1+tolerance {
		return 0, onLine(line, "a probability must be from 0 to 1, not %g", p)
	}
	return max(p, 0), nil
}
