package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/gym"
)

// Decode reads a request strictly: a misspelt key is an error, not a default.
func Decode(text []byte, request any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return Explain(decoder.Decode(request))
}

// Explain words an error of JSON's reader for a client.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mistyped.Field == "" {
			return gym.Errorf(BadRequest, "a request and its options must be JSON objects, not a JSON %s", mistyped.Value)
		}
		field := mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:]
		return gym.Errorf(BadRequest, "%s cannot be the JSON %.40s", field, mistyped.Value).In(field)
	}
	if coded, ok := errors.AsType[*gym.Error](err); ok {
		return coded
	}
	return gym.Errorf(BadRequest, "malformed request: %.200s", strings.TrimPrefix(err.Error(), "json: "))
}

// number reads null, which JSON's reader would take as 0, as NaN. The engine then refuses it.
func number(x *float64, space gym.Space) float32 {
	if x == nil || !space.Continuous() && *x != math.Trunc(*x) {
		return float32(math.NaN())
	}
	return float32(*x)
}

// DecodeActions reads a Step's actions into dst.
func DecodeActions(dst []float32, text []byte, spec gym.Spec) error {
	space := spec.Action
	wrong := func() *gym.Error {
		return gym.Errorf(gym.BadAction, "actions must be numbers of shape %v: %d lanes of %s",
			shape(space, spec.Lanes), spec.Lanes, space).In("actions")
	}
	// Counting first bounds the memory that parsing takes.
	if bytes.Count(text, []byte{','}) != len(dst)-1 {
		return wrong()
	}
	var flat []*float64
	if space.Kind == gym.Discrete {
		if json.Unmarshal(text, &flat) != nil {
			return wrong()
		}
	} else {
		var rows [][]*float64
		if json.Unmarshal(text, &rows) != nil {
			return wrong()
		}
		if lane := slices.IndexFunc(rows, func(row []*float64) bool { return len(row) != space.Width() }); lane >= 0 {
			return wrong().At(lane)
		}
		flat = slices.Concat(rows...)
	}
	if len(flat) != len(dst) {
		return wrong()
	}
	for i, x := range flat {
		dst[i] = number(x, space)
	}
	return nil
}

// Rows shapes values of a space as JSON carries them.
func Rows(values []float32, space gym.Space) []any {
	rows := make([]any, 0, len(values)/space.Width())
	for row := range slices.Chunk(values, space.Width()) {
		if space.Kind == gym.Discrete {
			rows = append(rows, &row[0])
		} else {
			rows = append(rows, row)
		}
	}
	return rows
}

// ReadRows is the reverse of Rows, for what JSON's reader gives. It passes over null rows.
func ReadRows(dst []float32, rows []any, width int) {
	for lane, row := range rows {
		switch row := row.(type) {
		case float64:
			dst[lane] = float32(row)
		case []any:
			ReadRows(dst[lane*width:], row, 1)
		}
	}
}

// JSON returns the frame's columns by name, as the reply to a text request of the given verb.
func (f *Frame) JSON(verb Verb) map[string]any {
	reply := map[string]any{observation: Rows(f.Observation, f.space)}
	if verb == VerbReset {
		return reply
	}
	for _, c := range f.columns {
		reply[c.Name] = c.Values(&f.Result)
	}
	if f.Final != nil && f.Ended > 0 {
		rows := Rows(f.Final, f.space)
		for lane := range rows {
			if !f.Done(lane) {
				rows[lane] = nil
			}
		}
		reply[finalObservation] = rows
	}
	return reply
}
