package modelfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym/tabular"
)

func actionsAndRewards(t *testing.T, actions string, firstFormat bool) string {
	dynamics, err := File{Content: []byte("states: 1\nactions: " + actions), FirstFormat: firstFormat}.Parse(unbounded)
	require.NoError(t, err, actions)
	model := tabular.Of(dynamics)
	var all []string
	for action, name := range model.Actions {
		all = append(all, fmt.Sprintf("%s=%g", name, model.Reward(0, action)))
	}
	return strings.Join(all, " ")
}

// The expected orders and values are those of yaml.safe_load in PyYAML 6.0.3.
func TestMergedActionsAreNumberedAsByPyYAML(t *testing.T) {
	const a, b = "&a {x: {rewards: 1}, y: {rewards: 2}}", "&b {z: {rewards: 3}, x: {rewards: 4}}"
	for _, c := range [][2]string{
		{"{<<: {x: {rewards: 1}}, y: {rewards: 2}}", "x=1 y=2"},
		{"{y: {rewards: 2}, <<: {x: {rewards: 1}}}", "x=1 y=2"},
		{"{z: {rewards: 3}, y: {rewards: 9}, <<: {x: {rewards: 1}, y: {rewards: 2}}}", "x=1 y=9 z=3"},
		{"{<<: {y: {rewards: 2}, <<: {x: {rewards: 1}}}, z: {rewards: 3}}", "x=1 y=2 z=3"},
		{"{<<: [" + a + ", " + b + "], w: {rewards: 5}}", "z=3 x=1 y=2 w=5"},
		{"{z: {rewards: 9}, <<: [" + a + ", " + b + "]}", "z=9 x=1 y=2"},
		{"{<<: [" + a + ", " + b + ", *a]}", "x=1 y=2 z=3"},
	} {
		require.Equal(t, c[1], actionsAndRewards(t, c[0], false), c[0])
	}
}

func TestTheFirstFormatPutsMergedActionsLast(t *testing.T) {
	const actions = "{<<: {x: {rewards: 1}, y: {rewards: 2}}, z: {rewards: 010}, y: {rewards: !big 9}}"
	require.Equal(t, "z=10 y=9 x=1", actionsAndRewards(t, actions, true))
}

func TestTheJSONOfAnOrdinaryFileHasNoMarker(t *testing.T) {
	text, err := json.Marshal(File{Name: "a.yaml", Content: []byte(Example)}.AsFirstRead())
	require.NoError(t, err)
	require.Regexp(t, `^\{"file":"a.yaml","base64":"[^"]+"\}$`, string(text))
}

const escaped = `{
	"states": ["km\/h", "\ud83d\ude00", null],
	"actions": {
		"z": {"rewards": [1e3, "1/4", -0.5]},
		"<<"
			: {"transitions": {"km/h": null}}
	},
	"idle": null
}`

func TestValidJSONAndYAMLOpen(t *testing.T) {
	const plain = `{states: [km/h, 😀, null], actions: {z: {rewards: [1_000, !!float 0.25, -.5]}, "<<": {transitions: {km/h: null}}}}`
	want, err := Parse([]byte(plain), unbounded)
	require.NoError(t, err)
	require.Equal(t, []string{"km/h", "😀", "null"}, want.States)
	require.Equal(t, []string{"z", "<<"}, want.Actions)
	require.Equal(t, 1000.0, want.Reward(0, 0))
	for _, text := range []string{
		escaped, "\ufeff" + escaped, strings.ReplaceAll(escaped, "\n", "\r\n"),
		"%YAML 1.1\n---\n" + plain, "\ufeff%YAML 1.2\r\n---\r\n" + plain, "# A comment.\n%YAML 1.2 # Another.\n---\n" + plain,
	} {
		got, err := Parse([]byte(text), unbounded)
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}
}

func TestErrorsInJSONNameTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{`"1/4"`, "true", `line 4: action "z": the reward of state "😀": expected a number`},
		{`"km/h": null`, `"km/h": [0.5, 0, 0]`, `line 6: action "<<": state "km/h": the probabilities sum to 0.5`},
		{`"<<"`, `"\u007a"`, `line 5: actions: duplicate key "z", first on line 4`},
		{`"idle"`, `"states"`, `line 8: duplicate key "states", first on line 2`},
		{escaped, "{\n\"states\": 1,\n\"actions\": {\"a\" {}}\n}", "not valid YAML or JSON"},
		{escaped, "{\"states\": [\"\xe9\"], \"actions\": {\"a\": {}}}", "UTF-8"},
		{escaped, "null", "it is empty"},
	} {
		_, err := Parse([]byte(strings.Replace(escaped, c[0], c[1], 1)), unbounded)
		require.ErrorContains(t, err, c[2], c[1])
	}
}

func TestValuesThatCouldBeMisreadAreRefused(t *testing.T) {
	for rewards, cause := range map[string]string{
		"010":               `line 2: action "go": rewards: "010" could be octal`,
		"[1,000]":           "thousands comma",
		"1/010":             "could be octal",
		"0x10":              "expected a number",
		"1:30":              "expected a number",
		"5%":                "expected a number",
		"inf":               "must be finite",
		"nan":               "must be finite",
		"1/0":               "must be finite",
		"!percent 5":        `line 2: the tag "!percent" means nothing`,
		"!!set {0, 1}":      `the tag "!!set"`,
		"{<<: 1}":           "line 2: <<: expected keys with values",
		"{<<: {}, <<: {}}":  `duplicate key "<<"`,
		"{0: 1, \"0\": -1}": `duplicate key "0"`,
	} {
		_, err := Parse([]byte("states: 2\nactions: {go: {rewards: "+rewards+"}}"), unbounded)
		require.ErrorContains(t, err, cause, rewards)
	}
	_, err := Parse([]byte("{states: 010, actions: {go: }}"), unbounded)
	require.ErrorContains(t, err, `states: "010" could be octal`)
}

func TestATableDumpedByPyYAMLOpens(t *testing.T) {
	model, err := Parse([]byte("0:\n  0:\n  - !!python/tuple [1.0, 0, 7, false]\n"), unbounded)
	require.NoError(t, err)
	require.Equal(t, 7.0, model.Reward(0, 0))
}
