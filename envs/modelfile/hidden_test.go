package modelfile

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/footprint"
)

const filter = `states: [fresh, loaded, burst]
terminal: {burst: -50}
actions:
  run: {transitions: {fresh: {fresh: 0.9, loaded: 0.1}, loaded: {loaded: 0.75, burst: 0.25}}}
sensors:
  pressure:
    cost: 0.2
    readings:
      loaded: {high: 60%, low: 2/5}
      fresh: low
  inspect: {cost: 1.5}
`

const belt = `states: [taut, slack, torn]
terminal: torn
actions:
  carry:
    transitions: {taut: {taut: 0.9, slack: 0.1}}
    rewards: {taut: {slack: -1, torn: -9}, slack: 2}
  tighten: {only: slack, transitions: {slack: taut}, costs: 6}
regimes:
  dry: {start: 0.75, next: {dry: 0.5, wet: 0.5}}
  wet:
    start: 1/4
    actions:
      carry:
        transitions: {taut: {slack: 0.75, torn: 0.25}}
        costs: {slack: {slack: 7}}
`

var hiddenCatalog = gym.Catalog{Sensings: sense.All(), Entries: []gym.Entry{{ID: "Model", Config: New}}}

func partialOf(t *testing.T, model any, options gym.Options) (*gym.Task, *tabular.Partial) {
	task, err := hiddenCatalog.Task("Model", gym.Merge(gym.Options{"model": model}, options))
	require.NoError(t, err)
	partial, err := tabular.PartialOf(task)
	require.NoError(t, err)
	return task, partial
}

func TestSensorsAreReadInOrderOfFirstMention(t *testing.T) {
	task, p := partialOf(t, filter, nil)
	require.Equal(t, "select", task.Rules.Sensing)
	require.Equal(t, "MultiDiscrete(pressure in 0..2, inspect in 0..3, age_pressure in 0..32, age_inspect in 0..32)", task.Sight.Observation.String())
	require.False(t, p.SeenAtReset)
	require.Equal(t, []tabular.Gauge{
		{Name: "pressure", Fee: 0.2, Readings: &tabular.Readings{
			Names: []string{"high", "low"}, First: []int32{0, 1, 3, 5}, Reading: []int32{1, 0, 1, 0, 1}, Chance: []float64{1, 0.6, 0.4, 0.5, 0.5},
		}},
		{Name: "inspect", Fee: 1.5, Readings: &tabular.Readings{
			Names: p.Shown, First: []int32{0, 1, 2, 3}, Reading: []int32{0, 1, 2}, Chance: []float64{1, 1, 1},
		}},
	}, p.Gauges)

	_, same := partialOf(t, "\ufeff"+strings.ReplaceAll(strings.Replace(filter, "{cost: 1.5}", "3/2", 1), "\n", "\r\n"), nil)
	require.Equal(t, p, same)
}

func TestOptionsChooseAndPriceAModelsSensors(t *testing.T) {
	_, all := partialOf(t, filter, gym.Options{"cost": 2})
	require.Equal(t, []float64{0.4, 3}, []float64{all.Gauges[0].Fee, all.Gauges[1].Fee})

	task, p := partialOf(t, filter, gym.Options{"sensors": sense.Sensors{{Name: "inspect", Cost: 4}}})
	require.Equal(t, []tabular.Gauge{{Name: "inspect", Fee: 4, Readings: all.Gauges[1].Readings}}, p.Gauges)
	_, again := partialOf(t, filter, task.Options())
	require.Equal(t, p, again)
	_, err := task.Timing()
	require.ErrorContains(t, err, "sensors give readings")

	task, p = partialOf(t, filter, gym.Options{"sensing": "interval", "cost": 3})
	require.Equal(t, []tabular.Gauge{{Fee: 3, Readings: all.Gauges[1].Readings}}, p.Gauges)
	require.True(t, p.SeenAtReset)
	_, err = tabular.Exact(task.Dynamics)
	require.NoError(t, err)

	for sensors, want := range map[string]string{
		`{"presure": 1}`: `did you mean "pressure"`,
		`{"inspect": {"cost": 1, "fields": ["state"]}}`: "a price and no fields",
	} {
		var option sense.Sensors
		require.NoError(t, option.UnmarshalJSON([]byte(sensors)))
		_, err := hiddenCatalog.Task("Model", gym.Options{"model": filter, "sensors": option})
		require.ErrorContains(t, err, want)
	}
}

func TestARegimeReplacesWhatItNames(t *testing.T) {
	task, p := partialOf(t, belt, nil)
	require.Equal(t, "Discrete(state in 0..2)", task.Sight.Observation.String())
	require.Equal(t, []string{"dry", "wet"}, p.Regimes)
	require.Equal(t, []float64{0.75, 0, 0, 0.25, 0, 0}, p.Model.Starts)
	for _, c := range []struct {
		state, action int
		want          []tabular.Outcome
	}{
		{0, 0, []tabular.Outcome{
			{Probability: 0.45}, {Probability: 0.05, Next: 1, Reward: -1}, {Probability: 0.45, Next: 3}, {Probability: 0.05, Next: 4, Reward: -1},
		}},
		{1, 0, []tabular.Outcome{{Probability: 0.5, Next: 1, Reward: 2}, {Probability: 0.5, Next: 4, Reward: 2}}},
		{3, 0, []tabular.Outcome{{Probability: 0.75, Next: 4, Reward: -1}, {Probability: 0.25, Next: 5, Reward: -9, Ends: true}}},
		{3, 1, p.Model.Outcomes(3, 0)},
		{4, 0, []tabular.Outcome{{Probability: 1, Next: 4, Reward: -7}}},
		{4, 1, []tabular.Outcome{{Probability: 1, Next: 3, Reward: -6}}},
	} {
		require.Equal(t, c.want, p.Model.Outcomes(c.state, c.action), "state %d, action %d", c.state, c.action)
	}
	require.True(t, p.Model.Terminal(2) && p.Model.Terminal(5))
	_, err := tabular.Exact(task.Dynamics)
	require.ErrorContains(t, err, "has regimes")

	_, p = partialOf(t, strings.NewReplacer("start: 0.75, ", "", "start: 1/4", "").Replace(belt), nil)
	require.Equal(t, []float64{0.5, 0, 0, 0.5, 0, 0}, p.Model.Starts)
}

func TestFaultsInSensorsAndRegimesAreNamed(t *testing.T) {
	for _, c := range [][4]string{
		{filter, "low: 2/5", "low: 0.3", `line 9: sensor "pressure": readings: state "loaded": `},
		{filter, "low: 2/5", "low: -1", `state "loaded": reading "low": the probability -1 is negative`},
		{filter, "low: 2/5", "high: 2/5", `duplicate key "high"`},
		{filter, "fresh: low", "fersh: low", `line 10: sensor "pressure": readings: unknown state "fersh"`},
		{filter, "fresh: low", "", `state "fresh" has none`},
		{filter, "fresh: low", "fresh:", "found nothing"},
		{filter, "{cost: 1.5}", "{cost: 1, readings: [[1], [1, 0], [1]]}", "an earlier one has 1"},
		{filter, "cost: 0.2", "cost: -1", `line 7: sensor "pressure": its cost must be from 0`},
		{filter, "{cost: 1.5}", "{}", `line 11: sensor "inspect": it needs a cost`},
		{filter, "readings:", "reading:", `did you mean "readings"`},
		{filter, "inspect:", `"a\nb":`, "plain text"},
		{filter, "run: {", "stop: {only: fresh}\n  run: {", "must have just seen the state"},
		{belt, "start: 1/4", "start: 0.5", "line 9: regimes: start: "},
		{belt, "wet: 0.5", "wett: 0.5", `line 9: regime "dry": next: unknown regime "wett"`},
		{belt, "wet: 0.5", "wet: 0.25", `regime "dry": next: `},
		{belt, "      carry:", "      cary:", `line 13: regime "wet": unknown action "cary"`},
		{belt, "torn: 0.25", "torn: 0.5", `line 14: regime "wet": action "carry": state "taut": `},
		{belt, "torn: 0.25", "taut: 0.25", `line 6: action "carry": the reward of state "taut": to "torn": that transition has a chance of 0 in every regime`},
		{belt, "{slack: {slack: 7}}", "{slack: {taut: 7}}", "chance of 0"},
		{belt, "{slack: {slack: 7}}", "{slack: .inf}", "cannot change where an action is available"},
		{belt, "{slack: {slack: 7}}", "{torn: 1}", "is terminal"},
		{belt, "costs: {slack: {slack: 7}}", "only: taut", "cannot change where an action is available"},
		{belt, "      carry:", "      tighten: {costs: {taut: 1}}\n      carry:", "not available there"},
		{"{P: [[[[1, 0, 0, false]]]]}", "{", "{regimes: {a: }, ", "cannot go with a table P"},
	} {
		require.Contains(t, c[0], c[1])
		_, err := hiddenCatalog.Task("Model", gym.Options{"model": strings.Replace(c[0], c[1], c[2], 1)})
		require.ErrorContains(t, err, c[3])
	}
}

// numbered writes so many entries of a mapping, with the same value.
func numbered(count int, value string) string {
	var entries []string
	for i := range count {
		entries = append(entries, fmt.Sprintf("n%d: %s", i, value))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func TestSensorsAndRegimesHaveLimitsAndReserveTheirMemory(t *testing.T) {
	everywhere := func(regimes int) string {
		return numbered(regimes, "{next: "+numbered(regimes, fmt.Sprint("1/", regimes))+"}")
	}
	for _, text := range []string{
		"states: 2\nsensors: " + numbered(257, "1"),
		"states: 2\nregimes: " + numbered(1025, "{}"),
		"states: 2000\nregimes: " + numbered(501, "{}"),
		"states: 2000\nregimes: " + everywhere(100),
	} {
		_, err := Parse([]byte("actions: {go: }\n"+text), unbounded)
		require.Equal(t, tabular.ModelTooLarge, gym.AsError(err, "").Code, err)
	}
	for _, text := range []string{"regimes: " + everywhere(12), "sensors: " + numbered(50, "1") + "\nregimes: " + numbered(5, "{}")} {
		reserved := 0
		dynamics, err := File{Content: []byte("states: 500\nactions: {go: }\n" + text)}.Parse(func(size int) error {
			reserved += size
			return nil
		})
		require.NoError(t, err)
		require.Greater(t, reserved, footprint.Of(dynamics))
	}
}

func TestArraysTakeSensors(t *testing.T) {
	// The addition is a multiple of 8 bytes, so the arrays stay aligned.
	const sensors = `{"sensors": {"eye": 0.5},`
	content := bytes.Replace(soundArrays(), []byte("{"), []byte(sensors), 1)
	_, p := partialOf(t, File{Content: content}, nil)
	require.Equal(t, "eye", p.Gauges[0].Name)
	require.Equal(t, p.Shown, p.Gauges[0].Readings.Names)
	require.False(t, p.SeenAtReset)
}
