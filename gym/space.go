package gym

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Kind is one of Gymnasium's kinds of space.
type Kind string

// The kinds of space.
const (
	Box           Kind = "box"
	Discrete      Kind = "discrete"
	MultiDiscrete Kind = "multi_discrete"
)

// Field is one number of an action or an observation. In a discrete space it is
// a whole number from 0 to High, which a float32 holds exactly up to 2²⁴.
type Field struct {
	Name      string
	Low, High float32
	// Role marks what a sensing rule added; the dynamics' own fields have none.
	Role Role
}

// fieldJSON leaves out a bound that is infinite, since JSON has no such number.
type fieldJSON struct {
	Name string   `json:"name"`
	Low  *float32 `json:"low,omitempty"`
	High *float32 `json:"high,omitempty"`
	Role Role     `json:"role,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (f Field) MarshalJSON() ([]byte, error) {
	finite := func(x float32) *float32 {
		if math.IsInf(float64(x), 0) {
			return nil
		}
		return &x
	}
	return json.Marshal(fieldJSON{f.Name, finite(f.Low), finite(f.High), f.Role})
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Field) UnmarshalJSON(text []byte) error {
	f.Low, f.High = float32(math.Inf(-1)), float32(math.Inf(1))
	read := fieldJSON{Low: &f.Low, High: &f.High}
	err := json.Unmarshal(text, &read)
	f.Name, f.Role = read.Name, read.Role
	return err
}

// Role tells agents what a field means, whatever its name.
type Role string

// The roles of fields.
const (
	RoleLook  Role = "look"
	RoleBeta  Role = "beta"
	RoleTicks Role = "ticks"
	RoleAge   Role = "age"
	// RoleLeft is what remains of a budget.
	RoleLeft Role = "left"
)

// Choice is a discrete field with n values.
func Choice(name string, n int) Field { return Field{Name: name, High: float32(n - 1)} }

// Count is the number of values of a discrete field.
func (f Field) Count() int { return int(f.High) + 1 }

// Space is the set of one lane's actions or observations: a row of fields.
type Space struct {
	Kind   Kind    `json:"kind"`
	Fields []Field `json:"fields"`
}

// NewBox makes a continuous space.
func NewBox(fields ...Field) Space { return Space{Box, fields} }

// NewDiscrete makes a space of n values.
func NewDiscrete(name string, n int) Space { return Space{Discrete, []Field{Choice(name, n)}} }

// Width is the number of fields.
func (s Space) Width() int { return len(s.Fields) }

// Has reports whether a field has the role.
func (s Space) Has(role Role) bool {
	return slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Role == role })
}

// Continuous reports whether the space is a Box.
func (s Space) Continuous() bool { return s.Kind == Box }

// With returns the space with more fields after its own.
func (s Space) With(fields ...Field) Space {
	s.Fields = slices.Concat(s.Fields, fields)
	if s.Kind == Discrete && s.Width() > 1 {
		s.Kind = MultiDiscrete
	}
	return s
}

// Contains reports whether the row is in the space.
func (s Space) Contains(row []float32) bool {
	return slices.EqualFunc(s.Fields, row, func(f Field, x float32) bool {
		return x >= f.Low && x <= f.High && (s.Continuous() || x == float32(int32(x)))
	})
}

// Size is the number of rows in a discrete space, which may be too many for an integer.
func (s Space) Size() float64 {
	size := 1.0
	for _, f := range s.Fields {
		size *= float64(f.Count())
	}
	return size
}

// Index numbers a lane's row of a discrete space, row-major.
func (s Space) Index(rows []float32, lane int) int {
	index := 0
	for i, x := range rows[lane*len(s.Fields):][:len(s.Fields)] {
		index = index*s.Fields[i].Count() + int(x)
	}
	return index
}

// Row writes the row that Index gives that number.
func (s Space) Row(dst []float32, index int) {
	for i := len(s.Fields) - 1; i >= 0; i-- {
		count := s.Fields[i].Count()
		dst[i], index = float32(index%count), index/count
	}
}

// Sample fills rows with uniform draws from the space.
func (s Space) Sample(rows []float32, random *Stream) {
	for i := range rows {
		if f := s.Fields[i%s.Width()]; s.Continuous() {
			rows[i] = f.Low + float32((f.High-f.Low)*float32(random.Float64()))
		} else {
			rows[i] = float32(int(random.Float64() * float64(f.Count())))
		}
	}
}

func (s Space) String() string {
	const shown = 5
	var parts []string
	for _, f := range s.Fields[:min(shown, s.Width())] {
		if s.Continuous() {
			parts = append(parts, fmt.Sprintf("%s in [%.4g, %.4g]", f.Name, f.Low, f.High))
		} else {
			parts = append(parts, fmt.Sprintf("%s in 0..%d", f.Name, f.Count()-1))
		}
	}
	if s.Width() > shown {
		parts = append(parts, fmt.Sprintf("and %d more", s.Width()-shown))
	}
	names := map[Kind]string{Box: "Box", Discrete: "Discrete", MultiDiscrete: "MultiDiscrete"}
	return names[s.Kind] + "(" + strings.Join(parts, ", ") + ")"
}
