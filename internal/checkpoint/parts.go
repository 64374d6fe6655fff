package checkpoint

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"unsafe"
)

// flat reports whether a type's memory is all that there is to it.
func flat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return flat(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !flat(field.Type) {
				return false
			}
		}
		return true
	default:
		return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128
	}
}

// walker goes through the memory of some parts, to measure, write or read it.
type walker struct {
	// slice is called before each slice's elements. It may change the length.
	slice  func(reflect.Value) error
	memory func([]byte) error
}

func (w walker) walk(parts []any) error {
	for _, part := range parts {
		if err := w.visit(reflect.ValueOf(part).Elem()); err != nil {
			return err
		}
	}
	return nil
}

func (w walker) visit(v reflect.Value) error {
	if flat(v.Type()) {
		return w.memory(unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()))
	}
	if v.Kind() != reflect.Slice {
		panic(fmt.Sprintf("checkpoint: a %s holds pointers", v.Type()))
	}
	if err := w.slice(v); err != nil {
		return err
	}
	if element := v.Type().Elem(); flat(element) {
		return w.memory(unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(element.Size())))
	}
	for i := range v.Len() {
		if err := w.visit(v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// Size is the bytes that some parts take in a file, once their slices have grown to capacity.
func Size(parts []any) (size int) {
	_ = walker{
		slice: func(v reflect.Value) error {
			size += 8 + (v.Cap()-v.Len())*int(v.Type().Elem().Size())
			return nil
		},
		memory: func(memory []byte) error {
			size += len(memory)
			return nil
		},
	}.walk(parts)
	return size
}

func writeParts(w io.Writer, parts []any) error {
	return walker{
		slice: func(v reflect.Value) error { return binary.Write(w, binary.LittleEndian, uint64(v.Len())) },
		memory: func(memory []byte) error {
			_, err := w.Write(memory)
			return err
		},
	}.walk(parts)
}

// readParts fills a slice in place if it has room, so that nothing is held twice.
func readParts(r *io.LimitedReader, parts []any) error {
	return walker{
		slice: func(v reflect.Value) error {
			var length uint64
			if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
				return err
			}
			if length > uint64(r.N) {
				return io.ErrUnexpectedEOF
			}
			v.SetLen(0)
			v.Grow(int(length))
			v.SetLen(int(length))
			return nil
		},
		memory: func(memory []byte) error {
			_, err := io.ReadFull(r, memory)
			return err
		},
	}.walk(parts)
}
