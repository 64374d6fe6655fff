package modelfile

import (
	"bytes"
	"errors"
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

const (
	maxDepth = 16
	// maxNodes counts an alias as all that it stands for.
	maxNodes = tabular.MaxValues
	// maxTextBytes is as far as a cell can count.
	maxTextBytes = math.MaxInt32
)

// readDocument returns the root of a file's one document.
func (r *reader) readDocument(content []byte) (node, error) {
	if len(content) > maxTextBytes {
		return node{}, gym.Errorf(tabular.ModelTooLarge, "a model's text may have %d bytes, not %d", maxTextBytes, len(content))
	}
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	// The YAML library is slow, and does not know all of JSON: \/, surrogate pairs, long keys.
	root, err := r.readJSON(content)
	if errors.Is(err, errNotJSON) {
		return r.readYAML(content)
	}
	return root, err
}

func countMarks(content []byte, marks string) int {
	count := 0
	for _, mark := range []byte(marks) {
		count += bytes.Count(content, []byte{mark})
	}
	return count
}

// reserveValues asks for the outcomes that so many values may become.
func (r *reader) reserveValues(count int) error { return tabular.Reserve(r.reserve, 0, 0, count) }

func tooManyValues(line int) error {
	return gym.Errorf(tabular.ModelTooLarge, "line %d: with its aliases written out, a model may have %d values and %d levels",
		line, maxNodes, maxDepth)
}
