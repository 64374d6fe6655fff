package pomdpfile

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/settings"
)

// every is the index of a star.
const every = -1

// names numbers a model's states, actions or observations.
type names struct {
	kind string
	list []string
	// index is nil if the file gave only a count.
	index map[string]int32
}

func (n *names) count() int { return len(n.list) }

func isWhole(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isNumeric(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && beginsNumber(text)
}

// find returns the index of a name, a number or a star.
func (n *names) find(w word) (int32, error) {
	if w.text == "*" {
		return every, nil
	}
	if i, ok := n.index[w.text]; ok {
		return i, nil
	}
	if w.text == "" || w.text == ":" {
		return 0, onLine(w.line, "expected the %s, but found %v", n.kind, w)
	}
	if isWhole(w.text) {
		if i, err := strconv.Atoi(w.text); err == nil && i < n.count() {
			return int32(i), nil
		}
	}
	if isWhole(w.text) || n.index == nil {
		return 0, onLine(w.line, "unknown %s %v: they are numbered from 0 to %d", n.kind, w, n.count()-1)
	}
	const mostCompared = 20_000
	return 0, onLine(w.line, "%s", settings.Unknown(n.kind, w.text, n.list[:min(n.count(), mostCompared)]))
}

func (n *names) has(w word) bool {
	_, err := n.find(w)
	return err == nil
}

// readNames reads a count, or a list of names.
func (r *reader) readNames(kind string, line int) (*names, error) {
	if r.atStatement() {
		return nil, onLine(line, "%ss needs a count or a list of names", kind)
	}
	first := r.take()
	if !r.endsList(first) || !isNumeric(first.text) {
		return r.readList(kind, first)
	}
	if !isWhole(first.text) || strings.Trim(first.text, "0") == "" {
		return nil, onLine(line, "the count of %ss must be a whole number above 0, not %v", kind, first)
	}
	count, err := strconv.Atoi(first.text)
	if err != nil || count > tabular.MaxStates {
		return nil, tooManyNames(kind, line)
	}
	if err := r.reserve(count * nameBytes); err != nil {
		return nil, err
	}
	return &names{kind: kind, list: tabular.Numbered(count)}, nil
}

func (r *reader) readList(kind string, w word) (*names, error) {
	n := &names{kind: kind, index: map[string]int32{}}
	for {
		if w.text == "*" || w.text == ":" || !utf8.ValidString(w.text) {
			return nil, onLine(w.line, "%ss: expected a name in UTF-8, but found %v", kind, w)
		}
		if _, taken := n.index[w.text]; taken {
			return nil, onLine(w.line, "duplicate %s %v", kind, w)
		}
		if n.count() == tabular.MaxStates {
			return nil, tooManyNames(kind, w.line)
		}
		if err := r.spend(len(w.text) + nameBytes + keyBytes); err != nil {
			return nil, err
		}
		n.index[w.text] = int32(n.count())
		// A name must not keep the whole file in memory.
		n.list = append(n.list, strings.Clone(w.text))
		if r.endsList(w) {
			return n, nil
		}
		w = r.take()
	}
}

// endsList reports whether a name is the last of its list. A statement that lacks its colon must not pass for more names.
func (r *reader) endsList(name word) bool {
	if r.atStatement() {
		return true
	}
	if r.next.line == name.line || r.after.line != r.next.line {
		return false
	}
	switch r.next.text {
	case "discount", "values", "states", "actions", "observations":
		_, given := r.declared[r.next.text]
		return !given
	case "start":
		return r.after.text == "uniform" || isNumeric(r.after.text)
	case "T", "O", "R":
		return r.actions != nil && r.actions.has(r.after)
	}
	return false
}
