// Package safetensors reads and writes float32 tensors in the safetensors format.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

const metadataKey = "__metadata__"

// Tensor is an array in row-major order.
type Tensor struct {
	Shape  []int
	Values []float32
}

type entry struct {
	Dtype   string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// Encode returns a file's content.
func Encode(tensors map[string]Tensor, metadata map[string]string) []byte {
	header := map[string]any{metadataKey: metadata}
	var data [][]byte
	size := 0
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		values := vec.Bytes(tensors[name].Values)
		header[name] = entry{"F32", tensors[name].Shape, [2]int{size, size + len(values)}}
		data = append(data, values)
		size += len(values)
	}
	text, _ := json.Marshal(header)
	for len(text)%8 != 0 {
		text = append(text, ' ')
	}
	content := make([]byte, 0, 8+len(text)+size)
	content = binary.LittleEndian.AppendUint64(content, uint64(len(text)))
	content = append(content, text...)
	for _, values := range data {
		content = append(content, values...)
	}
	return content
}

// Decode reads a file's content.
func Decode(content []byte) (tensors map[string]Tensor, metadata map[string]string, err error) {
	if len(content) < 8 || binary.LittleEndian.Uint64(content) > uint64(len(content)-8) {
		return nil, nil, errors.New("it has no safetensors header")
	}
	end := 8 + int(binary.LittleEndian.Uint64(content))
	var header map[string]json.RawMessage
	if json.Unmarshal(content[8:end], &header) != nil || json.Unmarshal(header[metadataKey], &metadata) != nil {
		return nil, nil, errors.New("its header is damaged, or has no metadata")
	}
	delete(header, metadataKey)
	data, total := content[end:], 0
	tensors = map[string]Tensor{}
	for name, text := range header {
		var e entry
		if json.Unmarshal(text, &e) != nil || !e.fits(len(data)) || total+e.Offsets[1]-e.Offsets[0] > len(data) {
			return nil, nil, fmt.Errorf("its tensor %.40q is damaged, cut short or not float32", name)
		}
		values := make([]float32, (e.Offsets[1]-e.Offsets[0])/4)
		total += copy(vec.Bytes(values), data[e.Offsets[0]:])
		tensors[name] = Tensor{e.Shape, values}
	}
	return tensors, metadata, nil
}

func (e entry) fits(size int) bool {
	bytes := 4
	for _, n := range e.Shape {
		if n < 0 || n > 0 && bytes > size/n {
			return false
		}
		bytes *= n
	}
	from, to := e.Offsets[0], e.Offsets[1]
	return e.Dtype == "F32" && 0 <= from && from <= to && to <= size && to-from == bytes
}
