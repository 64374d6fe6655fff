package gym

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/peekgym/peekgym/internal/printed"
	"github.com/peekgym/peekgym/internal/settings"
)

// Options are values by name: anything that marshals to the JSON which the option takes.
type Options = map[string]any

// Setting describes an option and holds its value.
type Setting = settings.Setting

// Rules are the options that every task has.
type Rules struct {
	Sensing      string  `json:"sensing" doc:"how the agent looks"`
	Cost         float64 `json:"cost" doc:"the price of one exact look" min:"0" max:"1e12"`
	Pricing      string  `json:"pricing" doc:"fee: reward is task reward minus paid; bonus: that, plus cost for each tick" oneof:"fee bonus"`
	FeeTiming    string  `json:"fee_timing" doc:"look: paid with the tick that ends in the look; start: when the decision begins" oneof:"look start"`
	Discount     float64 `json:"discount" doc:"per tick" above:"0" max:"1"`
	MaxInterval  int     `json:"max_interval" doc:"the longest blind stretch under interval and plan" min:"1"`
	MaxTicks     int     `json:"max_ticks" doc:"the time limit in ticks; 0 for none" min:"0" max:"1e15"`
	MaxDecisions int     `json:"max_decisions" doc:"a second limit, in calls of step; 0 for none" min:"0" max:"1e15"`
	ShowAge      bool    `json:"show_age" doc:"under skip, append the ticks since the sample was taken"`
	FlatActions  bool    `json:"flat_actions" doc:"one Discrete in place of MultiDiscrete, row-major"`
}

// Bonus is what every tick adds to the reward.
func (r Rules) Bonus() float64 {
	if r.Pricing == "bonus" {
		return r.Cost
	}
	return 0
}

// PaysAtStart reports whether a look is paid for when its decision begins.
func (r Rules) PaysAtStart() bool { return r.FeeTiming == "start" }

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

// MaxInterval is the largest max_interval.
const MaxInterval = 4096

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

// Task is dynamics and a sensor under rules. It never changes, so many environments can share it.
type Task struct {
	Entry
	Rules    Rules
	Dynamics Dynamics
	World    Description
	Sensor   Sensor
	Sight    Sight

	config         Config
	given          []string
	sensings       []string
	action         Space
	fingerprinting sync.Once
	printed        Options
}

// Task builds a task. The options override the id's own.
func (c Catalog) Task(id string, options Options) (*Task, error) {
	entry, err := c.Entry(id)
	if err != nil {
		return nil, err
	}
	t := &Task{Entry: entry, config: entry.Config()}
	if err := t.build(options, c.Sensings, c.Reserve); err != nil {
		return nil, AsError(err, BadOption)
	}
	return t, nil
}

func (t *Task) build(options Options, sensings []Sensing, reserve Reserve) (err error) {
	t.Rules = Rules{Sensing: "full", Pricing: "fee", FeeTiming: "look", MaxInterval: 32, MaxTicks: -1, ShowAge: true}
	if err := t.checkNames(); err != nil {
		return err
	}
	for name, value := range options {
		if !isNull(value) {
			t.given = append(t.given, name)
		}
	}
	for _, values := range []Options{t.Defaults, options} {
		if err := settings.Decode("option", values, &t.Rules, t.config); err != nil {
			return err
		}
	}
	if t.Rules.MaxInterval > MaxInterval {
		return Errorf(IntervalTooLong, "option max_interval: must be at most %d, not %d", MaxInterval, t.Rules.MaxInterval).In("max_interval")
	}
	if bulky, ok := t.config.(Bulky); ok && reserve != nil {
		t.Dynamics, err = bulky.BuildWithin(reserve)
	} else {
		t.Dynamics, err = t.config.Build()
	}
	if err != nil {
		return err
	}
	t.World = t.Dynamics.Describe()
	t.Rules.inherit(t.World)

	for _, sensing := range sensings {
		t.sensings = append(t.sensings, sensing.Name)
	}
	chosen := slices.Index(t.sensings, t.Rules.Sensing)
	if chosen < 0 {
		return Errorf(BadOption, "%s", settings.Unknown("sensing", t.Rules.Sensing, t.sensings)).In("sensing")
	}
	if t.Sensor, err = sensings[chosen].New(t.World, t.Rules); err != nil {
		return err
	}
	t.Sight = t.Sensor.Describe()
	if t.Rules.PaysAtStart() && !t.Sight.MultiTick && !t.Sight.Direct {
		return Errorf(BadOption, "fee_timing=start needs a decision that always ends in a look, which sensing=%s does not have",
			t.Rules.Sensing).In("fee_timing")
	}
	t.action = t.Sight.Action
	if t.Rules.FlatActions {
		t.action, err = flatSpace(t.action)
	}
	return err
}

// checkNames refuses two options of one name. Only one could be set, and the other would be saved in its place.
func (t *Task) checkNames() error {
	taken := map[string]bool{}
	for _, option := range settings.Describe(&t.Rules, t.config) {
		if taken[option.Name] {
			return Errorf(BadOption, "%s declares an option %q, and the task already has one of that name; rename it", t.ID, option.Name).In(option.Name)
		}
		taken[option.Name] = true
	}
	return nil
}

func isNull(value any) bool {
	text, isText := value.(json.RawMessage)
	return value == nil || isText && string(text) == "null"
}

// Title is what to call the task in headings: its id, unless its [Config] has a method Title that gives another name.
func (t *Task) Title() string {
	if named, ok := t.config.(interface{ Title() string }); ok && named.Title() != "" {
		return printed.Name(named.Title())
	}
	return t.ID
}

// Given reports whether the task's builder gave an option, as against leaving it at its default.
func (t *Task) Given(name string) bool { return slices.Contains(t.given, name) }

// inherit fills the rules that no option set from the dynamics.
func (r *Rules) inherit(world Description) {
	if r.Discount == 0 {
		r.Discount = world.Discount
	}
	if r.Discount == 0 {
		r.Discount = 1
	}
	if r.MaxTicks < 0 {
		r.MaxTicks = world.MaxTicks
	}
}

// Options returns the value of every option: with the id, they build the task again.
func (t *Task) Options() Options { return settings.Values(&t.Rules, t.config) }

// Settings describes every option, with its value in this task.
func (t *Task) Settings() []Setting {
	all := settings.Describe(&t.Rules, t.config)
	all[0].Choices = t.sensings
	return all
}

// Spec describes a batch of the task.
func (t *Task) Spec(batch Batch) Spec {
	return Spec{
		Task: t.ID, Batch: batch, Rules: t.Rules, Action: t.action, Observation: t.Sight.Observation,
		Priced: !t.Sight.Direct || t.Rules.Cost > 0, MultiTick: t.Sight.MultiTick,
	}
}

// Merge returns the union of some options; later ones win.
func Merge(all ...Options) Options {
	merged := Options{}
	for _, options := range all {
		maps.Copy(merged, options)
	}
	return merged
}

// Differences names, in order, the options to which a and b both give values, and different ones.
func Differences(a, b Options) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(name string) bool {
		var values [2]any
		for i, options := range []Options{a, b} {
			text, _ := json.Marshal(options[name])
			_ = json.Unmarshal(text, &values[i])
		}
		_, shared := b[name]
		return !shared || reflect.DeepEqual(values[0], values[1])
	})
}
