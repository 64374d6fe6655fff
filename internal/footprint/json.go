package footprint

import (
	"reflect"
)

// The longest that JSON writes a number, with its comma.
var widths = map[reflect.Kind]int{reflect.Bool: 6, reflect.Float32: 18, reflect.Int32: 12, reflect.Uint32: 11}

const widest = 26

// JSON returns a bound on the length of a value's JSON, without writing it. What is shared in memory, such as
// a name, is written each time. A type that writes itself must take no more than its fields would.
func JSON(value any) int { return written(reflect.ValueOf(value)) }

func written(v reflect.Value) (size int) {
	switch v.Kind() {
	case reflect.Invalid:
		return len("null,")
	case reflect.String:
		return quoted(v.String())
	case reflect.Pointer, reflect.Interface:
		return written(v.Elem())
	case reflect.Slice, reflect.Array:
		return len("null,") + writtenItems(v)
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			size += written(entry.Key()) + written(entry.Value())
		}
		return len("null,") + size
	case reflect.Struct:
		for i := range v.NumField() {
			field := v.Type().Field(i)
			if name := field.Tag.Get("json"); name != "-" && (field.IsExported() || field.Anonymous) {
				size += max(len(name), len(field.Name)) + len(`"":`) + written(v.Field(i))
			}
		}
		return len("{},") + size
	}
	if width, ok := widths[v.Kind()]; ok {
		return width
	}
	return widest
}

func writtenItems(v reflect.Value) (size int) {
	item := v.Type().Elem()
	switch {
	case v.Len() == 0:
		return 0
	case item.Kind() == reflect.Uint8:
		return v.Len()*4/3 + 4 // As base64.
	case !points(item):
		return v.Len() * written(v.Index(0))
	}
	for i := range v.Len() {
		size += written(v.Index(i))
	}
	return size
}

func quoted(text string) int {
	size := len(`"",`)
	for _, r := range text {
		if r < ' ' || r > '~' || r == '<' || r == '>' || r == '&' || r == '"' || r == '\\' {
			size += len(`\u0000`)
		} else {
			size++
		}
	}
	return size
}
