package wire

import (
	"encoding/binary"
	"encoding/json"
	"reflect"

	"github.com/peekgym/peekgym/internal/vec"
)

// AttachedLength reads the length that the header of a VerbAttach gives.
func AttachedLength(header []byte) uint64 { return binary.LittleEndian.Uint64(header[8:]) }

// Arrays is a job's reply whose long lists travel in binary: a header, whose third word is the length of
// some JSON, that JSON, and then the arrays. The JSON has the reply, and places the arrays from the next multiple of 8.
type Arrays struct {
	Reply   any      `json:"reply"`
	Columns []Column `json:"arrays"`
	content [][]byte
	size    int
}

// AddArray adds a list to a reply.
func AddArray[T float64 | int32 | bool](a *Arrays, name string, values []T) {
	a.Columns = append(a.Columns, Column{Name: name, Dtype: reflect.TypeFor[T]().Name(), Shape: []int{len(values)}, Offset: a.size})
	a.content = append(a.content, vec.Bytes(values))
	a.size = align(a.size + len(vec.Bytes(values)))
}

// Size is the bytes of the arrays.
func (a *Arrays) Size() int { return a.size }

// Pack returns the message.
func (a *Arrays) Pack() ([]byte, error) {
	text, err := json.Marshal(a)
	if err != nil {
		return nil, err
	}
	start := align(HeaderSize + len(text))
	message := make([]byte, start+a.size)
	Header{Verb: VerbArrays, Env: uint32(len(text))}.Put(message)
	copy(message[HeaderSize:], text)
	for i, content := range a.content {
		copy(message[start+a.Columns[i].Offset:], content)
	}
	return message, nil
}
