package modelfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/internal/settings"
)

func onLine(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

func at(n node, format string, args ...any) error { return onLine(int(n.line), format, args...) }

// within says where in the model an error is, after its line.
func within(err error, format string, args ...any) error {
	line, rest, _ := strings.Cut(err.Error(), ": ")
	return fmt.Errorf("%s: %s: %s", line, fmt.Sprintf(format, args...), rest)
}

func found(n node) string {
	switch {
	case n.is(sequence):
		return "a list"
	case n.is(mapping):
		return "keys with values"
	case n.text() == "":
		return "nothing"
	default:
		return fmt.Sprintf("%.40q", n.text())
	}
}

// checkKeys requires a mapping whose keys are distinct names.
func checkKeys(n node) error {
	if !n.is(mapping) {
		return at(n, "expected keys with values, as in {name: value}, but found %s", found(n))
	}
	// Most mappings are short rows, which are quicker to search than to hash.
	const short = 16
	var few [short]string
	var many map[string]int
	if n.length() > short {
		many = make(map[string]int, n.length())
	}
	for i := range n.length() {
		key := n.key(i)
		if !key.is(scalar) {
			return at(key, "a key must be a name, not %s", found(key))
		}
		name := key.text()
		var first int
		var twice bool
		if many == nil {
			few[i] = name
			first = slices.Index(few[:i], name)
			twice = first >= 0
		} else {
			first, twice = many[name]
			many[name] = i
		}
		if twice {
			return at(key, "duplicate key %.60q, first on line %d", name, n.key(first).line)
		}
	}
	return nil
}

// entry is a key and its value. A key is taken as written, so null, no and 1 are names like any other.
type entry struct{ key, value node }

// entries lists a mapping in its order. An empty value is an empty mapping.
func entries(n node) ([]entry, error) {
	if n.isEmpty() {
		return nil, nil
	}
	if err := checkKeys(n); err != nil {
		return nil, err
	}
	all := make([]entry, n.length())
	for i := range all {
		all[i] = entry{n.key(i), n.value(i)}
	}
	return all, nil
}

// record reads a mapping that may have only the known keys.
func record(n node, known ...string) (map[string]node, error) {
	all, err := entries(n)
	values := map[string]node{}
	for _, e := range all {
		if !slices.Contains(known, e.key.text()) {
			return nil, at(e.key, "%s", settings.Unknown("key", e.key.text(), known))
		}
		values[e.key.text()] = e.value
	}
	return values, err
}
