package modelfile

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/peekgym/peekgym/internal/memory"
)

var errNotJSON = errors.New("not JSON")

// jsonReader fills a tree in one pass, and copies no text but that with escapes.
type jsonReader struct {
	*tree
	offset int
	line   int32
	// open has the items of the collections that have begun and not ended.
	open []cell
}

// readJSON returns errNotJSON for all that is not strictly JSON.
func (r *reader) readJSON(content []byte) (node, error) {
	if !utf8.Valid(content) {
		return node{}, errNotJSON
	}
	// No value but the root comes without one of these marks.
	most := countMarks(content, ",:[{")
	// A value is held in the tree, and perhaps in the growing slices open and decoded.
	const bytesPerValue = 100
	if err := r.reserve(3*len(content) + bytesPerValue*most); err != nil {
		return node{}, err
	}
	source := unsafe.String(unsafe.SliceData(content), len(content))
	j := jsonReader{tree: &tree{source: source, cells: memory.Make[cell](min(most, maxNodes))[:0]}, line: 1}
	if err := j.value(0); err != nil {
		return node{}, err
	}
	j.skipSpace()
	if j.offset < len(source) {
		return node{}, errNotJSON
	}
	root := j.open[0]
	return node{&root, j.tree}, r.reserveValues(len(j.cells))
}

// value reads the next value onto the end of open.
func (j *jsonReader) value(depth int) error {
	j.skipSpace()
	if depth > maxDepth || len(j.cells)+len(j.open) > maxNodes {
		return tooManyValues(int(j.line))
	}
	switch j.peek() {
	case '{':
		return j.collection(mapping, '}', depth)
	case '[':
		return j.collection(sequence, ']', depth)
	case '"':
		return j.quoted()
	case 't':
		return j.word("true")
	case 'f':
		return j.word("false")
	case 'n':
		return j.word("null")
	default:
		return j.number()
	}
}

func (j *jsonReader) collection(kind kind, closing byte, depth int) error {
	line, first := j.line, len(j.open)
	j.offset++
	for !j.takeMark(closing) {
		if len(j.open) > first && !j.take(',') {
			return errNotJSON
		}
		if kind == mapping {
			if err := j.key(); err != nil {
				return err
			}
		}
		if err := j.value(depth + 1); err != nil {
			return err
		}
	}
	whole := j.newCollection(kind, j.open[first:], line)
	j.open = append(j.open[:first], whole)
	return nil
}

func (j *jsonReader) key() error {
	j.skipSpace()
	if j.peek() != '"' || j.quoted() != nil || !j.takeMark(':') {
		return errNotJSON
	}
	return nil
}

func (j *jsonReader) quoted() error {
	source, first := j.source, j.offset+1
	hasEscapes := false
	end := first
	for ; end < len(source) && source[end] != '"'; end++ {
		if source[end] < ' ' {
			return errNotJSON
		}
		if source[end] == '\\' {
			hasEscapes = true
			end++
		}
	}
	if end >= len(source) {
		return errNotJSON
	}
	j.offset = end + 1
	if hasEscapes {
		return j.unescape(source[first-1 : end+1])
	}
	j.addText(first, end)
	return nil
}

func (j *jsonReader) unescape(quoted string) error {
	var text string
	if json.Unmarshal([]byte(quoted), &text) != nil {
		return errNotJSON
	}
	j.open = append(j.open, j.newText(text, j.line))
	return nil
}

func (j *jsonReader) word(word string) error {
	if !strings.HasPrefix(j.source[j.offset:], word) {
		return errNotJSON
	}
	j.addText(j.offset, j.offset+len(word))
	j.open[len(j.open)-1].isNull = word == "null"
	j.offset += len(word)
	return nil
}

func (j *jsonReader) number() error {
	first := j.offset
	j.take('-')
	if !j.take('0') && !j.takeDigits() {
		return errNotJSON
	}
	if j.take('.') && !j.takeDigits() {
		return errNotJSON
	}
	if j.take('e') || j.take('E') {
		if !j.take('+') {
			j.take('-')
		}
		if !j.takeDigits() {
			return errNotJSON
		}
	}
	j.addText(first, j.offset)
	return nil
}

func (j *jsonReader) addText(first, end int) {
	j.open = append(j.open, cell{first: uint32(first), count: uint32(end - first), line: j.line})
}

// peek returns the next byte, or 0 at the end.
func (j *jsonReader) peek() byte {
	if j.offset < len(j.source) {
		return j.source[j.offset]
	}
	return 0
}

// take passes the next byte if it is the wanted one.
func (j *jsonReader) take(wanted byte) bool {
	if j.peek() != wanted {
		return false
	}
	j.offset++
	return true
}

func (j *jsonReader) takeMark(wanted byte) bool {
	j.skipSpace()
	return j.take(wanted)
}

func (j *jsonReader) takeDigits() bool {
	source, first := j.source, j.offset
	end := first
	for end < len(source) && isDigit(source[end]) {
		end++
	}
	j.offset = end
	return end > first
}

func (j *jsonReader) skipSpace() {
	source, end := j.source, j.offset
	for ; end < len(source); end++ {
		c := source[end]
		if c == '\n' {
			j.line++
		} else if c != ' ' && c != '\t' && c != '\r' {
			break
		}
	}
	j.offset = end
}
