package gym

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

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
	FlatActions  bool    `json:"flat_actions" doc:"one Discrete in place of MultiDiscrete, row-major"`
}

// MaxInterval is the largest max_interval.
const MaxInterval = 4096

// inherit fills the rules that no option set from the world's description.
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

// optionHolders lists the structs that hold options. The first to have a name owns it, so a task may have a loss or a delay of its own.
func (t *Task) optionHolders() []any {
	holders := []any{&t.Rules, t.config}
	for _, listed := range t.listed {
		holders = append(holders, listed.rule)
	}
	return holders
}

func (t *Task) readOptions(options Options, sensings []Sensing) error {
	t.Rules = Rules{Sensing: "full", Pricing: "fee", FeeTiming: "look", MaxInterval: 32, MaxTicks: -1}
	if name, twice := settings.Repeated(&t.Rules, t.config); twice {
		// Only one could be set, and the other would be saved in its place.
		return Errorf(BadOption, "%s declares an option %q, and the task already has one of that name; rename it", t.ID, name).In(name)
	}
	for _, sensing := range sensings {
		t.listed = append(t.listed, listedRule{sensing, sensing.New()})
	}
	for name, value := range options {
		if !isNull(value) {
			t.given = append(t.given, name)
		}
	}
	for _, values := range []Options{t.Defaults, options} {
		if err := settings.Decode("option", values, t.optionHolders()...); err != nil {
			return err
		}
	}
	if t.Rules.MaxInterval > MaxInterval {
		return Errorf(IntervalTooLong, "option max_interval: must be at most %d, not %d", MaxInterval, t.Rules.MaxInterval).In("max_interval")
	}
	return nil
}

func isNull(value any) bool {
	text, isText := value.(json.RawMessage)
	return value == nil || isText && string(text) == "null"
}

// Given reports whether the task's builder gave an option, as against leaving it at its default.
func (t *Task) Given(name string) bool { return slices.Contains(t.given, name) }

// Options returns the values that, with the id, build the task again.
func (t *Task) Options() Options { return settings.Values(t.optionHolders()...) }

// Settings describes every option, with its value in this task.
func (t *Task) Settings() []Setting {
	all := settings.Describe(t.optionHolders()...)
	for i := range all {
		if all[i].Name == "sensing" {
			all[i].Choices = t.sensingNames()
		}
	}
	return all
}

// Merge returns the union of some options; later ones win.
func Merge(all ...Options) Options {
	merged := Options{}
	for _, options := range all {
		maps.Copy(merged, options)
	}
	return merged
}

// Complete adds to stored options those that [Task.Options] leaves out while they are zero.
func (t *Task) Complete(stored Options) Options {
	return Merge(settings.Omissions(t.optionHolders()...), stored)
}

// Differences names the options in which the task differs from one whose [Task.Options] were stored.
func (t *Task) Differences(stored Options) []string {
	return Differences(t.Complete(stored), t.Complete(t.Options()))
}

// Differences names, in order, the options to which a and b both give values, and different ones.
func Differences(a, b Options) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		other, shared := b[name]
		if shared && !slices.Equal(tokens(a[name]), tokens(other)) {
			names = append(names, name)
		}
	}
	return names
}

// tokens spells a value out as JSON's reader sees it. The order of keys is kept, since that of sensors matters.
func tokens(value any) (all []json.Token) {
	text, _ := json.Marshal(value)
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		token, err := decoder.Token()
		if err != nil {
			return all
		}
		all = append(all, token)
	}
}

// Attachment is an option's value that came as bytes, and not within JSON.
type Attachment struct {
	Name    string `json:"file"`
	Content []byte `json:"base64"`
}

// StoredOptions are options that keep their text when they are read from JSON, since the order of their keys matters.
type StoredOptions Options

// UnmarshalJSON implements json.Unmarshaler.
func (o *StoredOptions) UnmarshalJSON(text []byte) error {
	var raw map[string]json.RawMessage
	err := json.Unmarshal(text, &raw)
	*o = StoredOptions{}
	for name, value := range raw {
		(*o)[name] = value
	}
	return err
}

// Size is the length of the options' text, if they were read from JSON.
func (o StoredOptions) Size() (size int) {
	for _, value := range o {
		text, _ := value.(json.RawMessage)
		size += len(text)
	}
	return size
}
