// Package footprint is the one way to ask how much memory a thing holds, or will once it is built or written out.
package footprint

import (
	"cmp"
	"reflect"
	"slices"
)

// Of returns the bytes that a value keeps alive, leaving out what lies behind the shared pointers. It does not see into functions.
// Nothing may change the value meanwhile.
func Of(value any, shared ...any) int {
	w := walker{seen: map[place]bool{}}
	for _, pointer := range shared {
		w.firstVisit(reflect.ValueOf(pointer), 0)
	}
	w.walk(reflect.ValueOf(value))
	return w.loose + union(w.spans)
}

// Scaled returns the bytes of what build(n) would make, without building it. It measures two small ones,
// for a step and twice that, from which the size must go on rising evenly.
func Scaled(n, step int, build func(n int) any, shared ...any) int {
	if n <= 2*step {
		return Of(build(n), shared...)
	}
	small, large := Of(build(step), shared...), Of(build(2*step), shared...)
	return large + (large-small)*(n-2*step)/step
}

// span is a range of addresses. Slices may be windows on one array, so they are merged before they are counted.
type span struct{ start, end uintptr }

func union(spans []span) (size int) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var covered uintptr
	for _, s := range spans {
		if s.end > covered {
			size += int(s.end - max(s.start, covered))
			covered = s.end
		}
	}
	return size
}

type place struct {
	address uintptr
	length  int
	kind    reflect.Type
}

type walker struct {
	seen  map[place]bool
	spans []span
	// loose counts strings, maps and what interfaces hold, whose sharing is not traced.
	loose int
}

func (w *walker) firstVisit(v reflect.Value, length int) bool {
	at := place{v.Pointer(), length, v.Type()}
	first := at.address != 0 && !w.seen[at]
	w.seen[at] = true
	return first
}

// walk counts what a value points to. Its own bytes are counted with whatever holds it.
func (w *walker) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		w.loose += v.Len()
	case reflect.Pointer:
		if w.firstVisit(v, 0) {
			w.spans = append(w.spans, span{v.Pointer(), v.Pointer() + v.Type().Elem().Size()})
			w.walk(v.Elem())
		}
	case reflect.Slice:
		w.spans = append(w.spans, span{v.Pointer(), v.Pointer() + uintptr(v.Cap())*v.Type().Elem().Size()})
		if points(v.Type().Elem()) && w.firstVisit(v, v.Len()) {
			w.walkItems(v)
		}
	case reflect.Array:
		w.walkItems(v)
	case reflect.Struct:
		for _, field := range v.Fields() {
			w.walk(field)
		}
	case reflect.Interface:
		if !v.IsNil() {
			w.loose += int(v.Elem().Type().Size())
			w.walk(v.Elem())
		}
	case reflect.Map:
		if w.firstVisit(v, 0) {
			// A map is about half full.
			w.loose += 2 * v.Len() * int(v.Type().Key().Size()+v.Type().Elem().Size()+1)
			for entry := v.MapRange(); entry.Next(); {
				w.walk(entry.Key())
				w.walk(entry.Value())
			}
		}
	}
}

func (w *walker) walkItems(v reflect.Value) {
	if names, ok := reflect.TypeAssert[[]string](readable(v)); ok {
		// A model may have millions.
		for _, name := range names {
			w.loose += len(name)
		}
		return
	}
	for i := range v.Len() {
		w.walk(v.Index(i))
	}
}

// readable lifts the bar on reading a slice that was reached through an unexported field.
func readable(v reflect.Value) reflect.Value {
	if v.Kind() != reflect.Slice {
		return reflect.ValueOf(0)
	}
	return reflect.SliceAt(v.Type().Elem(), v.UnsafePointer(), v.Len())
}

// points reports whether a type can lead to more memory.
func points(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.String, reflect.Pointer, reflect.Slice, reflect.Interface, reflect.Map:
		return true
	case reflect.Array:
		return points(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if points(field.Type) {
				return true
			}
		}
	}
	return false
}
