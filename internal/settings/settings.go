// Package settings reads named values into tagged structs, so that a task's options
// and an agent's settings have one name, one check and one description everywhere.
//
//	Cost float64 `json:"cost" doc:"the price of a look" min:"0"`
//
// The tags min, max, above and below bound a number (or each number of a list);
// oneof lists a string's choices. A struct's present values are the defaults.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Setting is one named value and its meaning.
type Setting struct {
	Name    string   `json:"name"`
	Value   any      `json:"value"`
	Doc     string   `json:"doc"`
	Choices []string `json:"choices,omitempty"`
}

// Error says which setting was refused, and why.
type Error struct{ Name, Reason string }

func (e *Error) Error() string { return e.Reason }

type field struct {
	name     string
	omitZero bool
	tag      reflect.StructTag
	value    reflect.Value
	owner    any
}

// Group is for a target whose settings are those of several others.
type Group interface{ Members() []any }

func declared(targets ...any) []field {
	var all []field
	for _, target := range targets {
		if group, ok := target.(Group); ok {
			all = append(all, declared(group.Members()...)...)
			continue
		}
		value := reflect.Indirect(reflect.ValueOf(target))
		for _, f := range reflect.VisibleFields(value.Type()) {
			if f.Tag.Get("doc") != "" {
				name, flags, _ := strings.Cut(f.Tag.Get("json"), ",")
				all = append(all, field{name, flags == "omitzero", f.Tag, value.FieldByIndex(f.Index), target})
			}
		}
	}
	return all
}

func hasName(all []field, name string) bool {
	return slices.ContainsFunc(all, func(f field) bool { return f.name == name })
}

// fields has the first of each name.
func fields(targets ...any) []field {
	var all []field
	for _, f := range declared(targets...) {
		if !hasName(all, f.name) {
			all = append(all, f)
		}
	}
	return all
}

// Repeated finds a name that the given structs declare twice.
func Repeated(targets ...any) (name string, found bool) {
	all := declared(targets...)
	for i, f := range all {
		if hasName(all[:i], f.name) {
			return f.name, true
		}
	}
	return "", false
}

// Describe lists the settings of the given structs, with their present values.
func Describe(targets ...any) []Setting {
	all := []Setting{}
	for _, f := range fields(targets...) {
		all = append(all, Setting{f.name, f.value.Interface(), f.tag.Get("doc"), strings.Fields(f.tag.Get("oneof"))})
	}
	return all
}

// Values returns the present values of the given structs by name. It leaves out a zero whose json tag says omitzero.
func Values(targets ...any) map[string]any {
	values := map[string]any{}
	for _, f := range fields(targets...) {
		if !f.omitZero || !f.value.IsZero() {
			values[f.name] = f.value.Interface()
		}
	}
	return values
}

// Omissions returns the zeros that Values may leave out.
func Omissions(targets ...any) map[string]any {
	values := map[string]any{}
	for _, f := range fields(targets...) {
		if f.omitZero {
			values[f.name] = reflect.Zero(f.value.Type()).Interface()
		}
	}
	return values
}

// NullChecker is for a struct with a setting whose null does not always ask for the default.
type NullChecker interface {
	// CheckNull is called for each of the struct's settings that was given as null, once the others are set.
	CheckNull(name string) error
}

// Decode sets the fields that values names. A nil value keeps the default.
// The kind, such as "option", is what messages call a setting.
func Decode(kind string, values map[string]any, targets ...any) error {
	if len(values) == 0 {
		return nil
	}
	all := fields(targets...)
	names := make([]string, len(all))
	for i, f := range all {
		names[i] = f.name
	}
	var nulls []field
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.Index(names, name)
		if i < 0 {
			return &Error{name, Unknown(kind, name, names)}
		}
		f := all[i]
		if f.adopt(values[name]) {
			continue
		}
		text, err := json.Marshal(values[name])
		if err != nil {
			return f.refuse(kind, fmt.Errorf("must be %s, not %v", wanted(f.value.Type()), values[name]))
		}
		if string(text) == "null" {
			nulls = append(nulls, f)
			continue
		}
		if err := f.set(text); err != nil {
			return f.refuse(kind, err)
		}
	}
	for _, f := range nulls {
		if checker, ok := f.owner.(NullChecker); ok {
			if err := checker.CheckNull(f.name); err != nil {
				return f.refuse(kind, err)
			}
		}
	}
	return nil
}

// Adopter is for what a setting points to, if it can take some values without their passing through JSON.
type Adopter interface{ Adopt(value any) (taken bool) }

func (f field) adopt(value any) bool {
	if f.value.Kind() != reflect.Pointer {
		return false
	}
	fresh := reflect.New(f.value.Type().Elem())
	adopter, ok := reflect.TypeAssert[Adopter](fresh)
	if !ok || !adopter.Adopt(value) {
		return false
	}
	f.value.Set(fresh)
	return true
}

func (f field) refuse(kind string, cause error) error {
	return &Error{f.name, fmt.Sprintf("%s %s: %v", kind, f.name, cause)}
}

func (f field) set(text []byte) error {
	// People write counts as 1e6 or 200.0, which JSON's reader takes only for floats.
	if number, err := strconv.ParseFloat(string(text), 64); err == nil && f.value.CanInt() {
		text = strconv.AppendFloat(nil, number, 'f', -1, 64)
	}
	fresh := reflect.New(f.value.Type())
	if err := json.Unmarshal(text, fresh.Interface()); err != nil {
		if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
			return fmt.Errorf("must be %s, not %.40s", wanted(f.value.Type()), text)
		}
		return err
	}
	f.value.Set(fresh.Elem())
	return f.check(f.value)
}

func wanted(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a finite number"
	case reflect.Pointer:
		return wanted(t.Elem())
	case reflect.Slice:
		return "a list, each item " + wanted(t.Elem())
	default:
		return "text"
	}
}

var bounds = []struct {
	tag, phrase string
	holds       func(x, bound float64) bool
}{
	{"min", "at least", func(x, bound float64) bool { return x >= bound }},
	{"max", "at most", func(x, bound float64) bool { return x <= bound }},
	{"above", "above", func(x, bound float64) bool { return x > bound }},
	{"below", "below", func(x, bound float64) bool { return x < bound }},
}

func (f field) check(value reflect.Value) error {
	switch value.Kind() {
	case reflect.Pointer:
		return f.check(value.Elem())
	case reflect.Slice:
		for _, item := range value.Seq2() {
			if err := f.check(item); err != nil {
				return err
			}
		}
	case reflect.String:
		if choices := strings.Fields(f.tag.Get("oneof")); len(choices) > 0 && !slices.Contains(choices, value.String()) {
			return errors.New(Unknown("value", value.String(), choices))
		}
	case reflect.Int, reflect.Float64:
		x := value.Convert(reflect.TypeFor[float64]()).Float()
		for _, b := range bounds {
			if bound, err := strconv.ParseFloat(f.tag.Get(b.tag), 64); err == nil && !b.holds(x, bound) {
				return fmt.Errorf("must be %s %s, not %v", b.phrase, f.tag.Get(b.tag), value)
			}
		}
	}
	return nil
}
