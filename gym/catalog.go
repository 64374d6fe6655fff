package gym

import (
	"slices"
	"strings"

	"github.com/peekgym/peekgym/internal/settings"
)

// Config is a pointer to a struct of the dynamics' own options, at their defaults:
//
//	G float64 `json:"g" doc:"gravity" min:"0"`
//
// The tags min, max, above and below bound a number; oneof lists a string's choices.
type Config interface {
	Build() (Dynamics, error)
}

// Bulky is for a Config whose options can make it large. A server calls BuildWithin in place of Build.
type Bulky interface {
	BuildWithin(Reserve) (Dynamics, error)
}

// Entry is a task's line in a catalog.
type Entry struct {
	ID     string
	Doc    string
	Config func() Config
	// Defaults are the options that the id itself sets.
	Defaults Options
	// Example holds options that the task cannot be built without; listings and tests use them.
	Example Options
	// RewardThreshold, unless nil, is the return at which Gymnasium counts the task as solved.
	RewardThreshold *float64
	// RenderFPS is the frames a second of Gymnasium's windows and videos; 0 means 20.
	RenderFPS int
	// Tuning changes agents' default settings on this task. Later lines win.
	Tuning []Tuning
}

// Tuning is some agents' default settings for a task.
type Tuning struct {
	Agents []string
	// When, if set, holds options that the task must have.
	When     Options
	Settings Options
}

// Catalog builds tasks by id.
type Catalog struct {
	Entries  []Entry
	Sensings []Sensing
	// Reserve, if set, bounds the memory of building a task.
	Reserve Reserve
}

// With returns the catalog with more entries.
func (c Catalog) With(entries ...Entry) Catalog {
	c.Entries = slices.Concat(c.Entries, entries)
	return c
}

// WithSensings returns the catalog with more rules for looking.
func (c Catalog) WithSensings(sensings ...Sensing) Catalog {
	c.Sensings = slices.Concat(c.Sensings, sensings)
	return c
}

// Entry finds an id, with or without Python's prefix "peekgym/".
func (c Catalog) Entry(id string) (Entry, error) {
	id = strings.TrimPrefix(id, "peekgym/")
	var ids []string
	for _, entry := range c.Entries {
		if entry.ID == id {
			return entry, nil
		}
		ids = append(ids, entry.ID)
	}
	return Entry{}, Errorf(UnknownTask, "%s", settings.Unknown("task", id, ids))
}

// Task builds a task. The options override the id's own.
func (c Catalog) Task(id string, options Options) (*Task, error) {
	if id == OutsideID {
		t, err := c.outsideTask(options)
		if err != nil {
			return nil, AsError(err, BadOption)
		}
		return t, nil
	}
	entry, err := c.Entry(id)
	if err != nil {
		return nil, err
	}
	config := entry.Config()
	t := &Task{Entry: entry, config: config}
	if err := t.readOptions(options, c.Sensings); err != nil {
		return nil, AsError(err, BadOption)
	}
	if bulky, ok := config.(Bulky); ok && c.Reserve != nil {
		t.Dynamics, err = bulky.BuildWithin(c.Reserve)
	} else {
		t.Dynamics, err = config.Build()
	}
	if err == nil {
		err = t.build(t.Dynamics.Describe())
	}
	if err != nil {
		return nil, AsError(err, BadOption)
	}
	return t, nil
}
