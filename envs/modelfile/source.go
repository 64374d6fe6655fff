// Package modelfile reads a user's own Markov decision process, from YAML or JSON,
// or from a Gymnasium toy-text table. It is given a file's content, and never opens a path.
package modelfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// MaxBytes is the size of the largest model.
const MaxBytes = 40 << 20

// File is a model's text. In JSON it is a string, the model itself, or this struct, whose
// bytes leave the choice of encoding to the YAML reader.
type File struct {
	Name    string `json:"file"`
	Content []byte `json:"base64"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *File) UnmarshalJSON(text []byte) error {
	type plain File
	var content string
	if json.Unmarshal(text, &content) == nil {
		f.Content = []byte(content)
	} else if json.Unmarshal(text, (*plain)(f)) != nil || f.Content == nil {
		*f = File{Content: bytes.Clone(text)}
	}
	return nil
}

// Config holds the task's one option.
type Config struct {
	Model *File `json:"model" doc:"your model: a YAML or JSON file, a dict, or a Gymnasium toy-text table"`
}

// New returns a Config with no model yet.
func New() gym.Config { return new(Config) }

// Example is the smallest model with a choice in it.
const Example = "{states: [up, down], discount: 0.9, actions: {wait: {transitions: {up: {up: 0.9, down: 0.1}}, rewards: {up: 1}}, " +
	"mend: {transitions: {down: up}, rewards: -1}}}"

// Build implements gym.Config.
func (c *Config) Build() (gym.Dynamics, error) { return c.BuildWithin(unbounded) }

func unbounded(int) error { return nil }

// BuildWithin implements gym.Bulky.
func (c *Config) BuildWithin(reserve gym.Reserve) (gym.Dynamics, error) {
	if c.Model == nil {
		return nil, gym.Errorf(gym.BadOption, "this task needs the option model: a YAML or JSON file, or a dict").In("model")
	}
	model, err := Parse(c.Model.Content, reserve)
	if err != nil {
		refusal := gym.AsError(err, gym.BadOption).In("model")
		refusal.Message = cmp.Or(c.Model.Name, "model") + ": " + refusal.Message
		return nil, refusal
	}
	return model, nil
}

// Parse reads a model.
func Parse(content []byte, reserve gym.Reserve) (*tabular.Model, error) {
	if len(content) > MaxBytes {
		return nil, gym.Errorf(tabular.ModelTooLarge, "a model may have %d bytes, not %d", MaxBytes, len(content))
	}
	// The YAML reader makes a node of some 200 bytes for each value, and no value comes without one of these marks.
	marks := 0
	for _, mark := range []byte(",:[{-?\n") {
		marks += bytes.Count(content, []byte{mark})
	}
	if err := reserve(4*len(content) + 300*marks); err != nil {
		return nil, err
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s (it is not valid YAML or JSON: look for tabs, no-break spaces or code fences)",
				strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if next := document.Content[0]; !isNull(next) && root != nil {
			return nil, at(next, "a second document begins; a file holds one model")
		} else if !isNull(next) {
			root = next
		}
	}
	if root == nil {
		return nil, errors.New("it is empty")
	}
	values, err := expand(root)
	if err == nil {
		err = reserve(tabular.Footprint(0, 0, 2*values))
	}
	if err != nil {
		return nil, err
	}
	return readModel(root, reserve)
}
