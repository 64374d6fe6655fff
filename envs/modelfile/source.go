// Package modelfile reads a user's own Markov decision process, from YAML or JSON, a .pomdp file,
// a Gymnasium toy-text table, or arrays. It is given a file's content, and never opens a path.
package modelfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"strings"

	"github.com/peekgym/peekgym/envs/pomdpfile"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/printed"
)

// File is a model's text. In JSON it is a string, the model itself, or this struct, whose
// bytes leave the choice of encoding to the YAML reader.
type File struct {
	Name    string `json:"file"`
	Content []byte `json:"base64"`
	// FirstFormat reads the text as the first release did, for the policies saved then. Any row within 0.01 of
	// summing to 1 is rescaled, what cannot be used is ignored, and keys merged by << come last.
	// Snapshots and evaluations compare options as JSON, so it is left out there when unset.
	FirstFormat bool `json:"first_format,omitempty"`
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

// Adopt implements settings.Adopter: a large model must not be spelt out in base64 on its way into its field.
func (f *File) Adopt(value any) bool {
	switch value := value.(type) {
	case File:
		*f = value
	case *File:
		if value == nil {
			return false
		}
		*f = *value
	case gym.Attachment:
		*f = File{Name: value.Name, Content: value.Content}
	default:
		return false
	}
	return true
}

// Config holds the task's one option.
type Config struct {
	Model *File `json:"model" doc:"your model: a YAML, JSON or .pomdp file, a dict, or a Gymnasium toy-text table"`
}

// New returns a Config with no model yet.
func New() gym.Config { return new(Config) }

// Example is the smallest model with a choice in it.
const Example = "{states: [up, down], discount: 0.9, actions: {wait: {transitions: {up: {up: 0.9, down: 0.1}}, rewards: {up: 1}}, " +
	"mend: {transitions: {down: up}, rewards: -1}}}"

// Title is the name of the model's file, if it came from one.
func (c *Config) Title() string { return c.Model.Name }

// Build implements gym.Config.
func (c *Config) Build() (gym.Dynamics, error) { return c.BuildWithin(unbounded) }

func unbounded(int) error { return nil }

// BuildWithin implements gym.Bulky.
func (c *Config) BuildWithin(reserve gym.Reserve) (gym.Dynamics, error) {
	if c.Model == nil {
		return nil, gym.Errorf(gym.BadOption, "this task needs the option model: a YAML, JSON or .pomdp file, or a dict").In("model")
	}
	model, err := c.Model.build(reserve)
	if err != nil {
		refusal := gym.AsError(err, gym.BadOption).In("model")
		refusal.Message = printed.Name(cmp.Or(c.Model.Name, "model")) + ": " + refusal.Message
		return nil, refusal
	}
	return model, nil
}

func (f File) build(reserve gym.Reserve) (gym.Dynamics, error) {
	if f.isPOMDP() {
		return pomdpfile.Parse(f.Content, reserve)
	}
	return f.Parse(reserve)
}

// isPOMDP goes by the file's name, and by its text only if the name does not say.
func (f File) isPOMDP() bool {
	switch strings.ToLower(path.Ext(f.Name)) {
	case ".pomdp":
		return true
	case ".yaml", ".yml", ".json":
		return false
	}
	return !bytes.HasPrefix(f.Content, []byte(arraysMagic)) && pomdpfile.Recognises(f.Content)
}

// Parse reads a model, and returns the tables of its whole state.
func Parse(content []byte, reserve gym.Reserve) (*tabular.Model, error) {
	dynamics, err := File{Content: content}.Parse(reserve)
	return tabular.Whole(dynamics), err
}

// AsFirstRead returns a file that means now what f meant to the first release. It is f itself unless the rules differ on it.
func (f File) AsFirstRead() File {
	first := f
	first.FirstFormat = true
	then, _ := first.Parse(unbounded)
	now, _ := f.Parse(unbounded)
	if reflect.DeepEqual(then, now) {
		return f
	}
	return first
}

// Parse reads the file's model.
func (f File) Parse(reserve gym.Reserve) (gym.Dynamics, error) {
	content := f.Content
	if bytes.HasPrefix(content, []byte(arraysMagic)) {
		return parseArraysWithSensors(content, reserve)
	}
	r := &reader{reserve: reserve, firstFormat: f.FirstFormat}
	root, err := r.readDocument(content)
	if err != nil {
		return nil, err
	}
	if root.isEmpty() {
		return nil, errors.New("it is empty")
	}
	return r.readModel(root)
}
