package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// asTexts gives a node the form that encoding/json gives it, with each scalar as its text.
func asTexts(n node) any {
	switch {
	case n.is(mapping):
		all := map[string]any{}
		for i := range n.length() {
			all[n.key(i).text()] = asTexts(n.value(i))
		}
		return all
	case n.is(sequence):
		all := []any{}
		for item := range n.items() {
			all = append(all, asTexts(item))
		}
		return all
	case n.isNull:
		return nil
	default:
		return n.text()
	}
}

func scalarsToTexts(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = scalarsToTexts(item)
		}
	case []any:
		for i, item := range value {
			value[i] = scalarsToTexts(item)
		}
	case json.Number, bool:
		return fmt.Sprint(value)
	}
	return value
}

func FuzzJSONIsReadAsByTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		escaped, "", " ", "[]", "{}", `[-0, 1.5E+3, 2e-1, true, false, null, "null", "a\\", "\"", "\ud83d"]`, "[1,]", "[,1]", "[1 2]", "[1] 2",
		`{"a":1,}`, `{"a"}`, `{1:2}`, `{"a":1]`, "[01]", "[1.]", "[.5]", "[-]", "[1e]", "[+1]", "[nul]", "[nullx]", `"\x"`, `"a\`, "\"\t\"", "[\x00]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		root, err := (&reader{reserve: unbounded}).readJSON(content)
		if err != nil && !errors.Is(err, errNotJSON) {
			require.ErrorContains(t, err, "levels")
			return
		}
		require.Equal(t, json.Valid(content) && utf8.Valid(content), err == nil)
		if err != nil {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(content))
		decoder.UseNumber()
		var want any
		require.NoError(t, decoder.Decode(&want))
		require.Equal(t, scalarsToTexts(want), asTexts(root))
	})
}

// randomModel is JSON with 4 actions and 5 successors. A state's name is its number after the prefix.
func randomModel(states int, prefix, indent string) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	names := make([]string, states)
	for state := range names {
		names[state] = prefix + strconv.Itoa(state)
	}
	actions := map[string]any{}
	for _, action := range []string{"a", "b", "c", "d"} {
		transitions := map[string]map[string]float64{}
		rewards := make([]float64, states)
		for state, name := range names {
			transitions[name] = randomRow(names, random)
			rewards[state] = float64(random.IntN(1000)) / 100
		}
		actions[action] = map[string]any{"transitions": transitions, "rewards": rewards}
	}
	model := map[string]any{"states": names, "discount": 0.95, "actions": actions}
	if prefix == "" {
		model["states"] = states
	}
	text, _ := json.Marshal(model)
	if indent != "" {
		text, _ = json.MarshalIndent(model, "", indent)
	}
	return text
}

func randomRow(names []string, random *rand.Rand) map[string]float64 {
	const whole = 1_000_000
	parts := map[string]int{}
	left := whole
	for range 4 {
		part := 1 + random.IntN(left/2)
		parts[names[random.IntN(len(names))]] += part
		left -= part
	}
	parts[names[random.IntN(len(names))]] += left
	row := map[string]float64{}
	for name, part := range parts {
		row[name] = float64(part) / whole
	}
	return row
}

func TestJSONGivesTheModelThatYAMLDoes(t *testing.T) {
	for _, prefix := range []string{"", "s"} {
		text := randomModel(200, prefix, " ")
		fromJSON, err := Parse(text, unbounded)
		require.NoError(t, err)
		fromYAML, err := Parse(append(text, "\n# A comment."...), unbounded)
		require.NoError(t, err)
		require.Equal(t, fromYAML, fromJSON)
	}
}

func TestAModelKeepsNoPartOfItsFile(t *testing.T) {
	text := []byte(`{"states": ["up"], "actions": {"go": {}}}`)
	model, err := Parse(text, unbounded)
	require.NoError(t, err)
	clear(text)
	require.Equal(t, []string{"up"}, model.States)
	require.Equal(t, []string{"go"}, model.Actions)
}

func TestTheFirstFaultyActionIsTheOneReported(t *testing.T) {
	slow := strings.Repeat("0, ", 4999) + "true"
	text := `{"states": 5000, "actions": {"slow": {"rewards": [` + slow + `]}, "quick": {"rewards": true}}}`
	for range 20 {
		_, err := Parse([]byte(text), unbounded)
		require.ErrorContains(t, err, `action "slow"`)
	}
}

func TestANumberedStateHasOneSpelling(t *testing.T) {
	for _, name := range []string{"01", "+1", "-0", "-1", "1.0", "3", ""} {
		_, err := Parse(fmt.Appendf(nil, `{"states": 3, "start": %q, "actions": {"go": {}}}`, name), unbounded)
		require.ErrorContains(t, err, "unknown state", name)
	}
}

func TestALongMappingMayNotRepeatAKey(t *testing.T) {
	var lines []string
	for state := range 40 {
		lines = append(lines, fmt.Sprintf(`"%d": 1`, state%39))
	}
	_, err := Parse([]byte(`{"states": 40, "actions": {"go": {"rewards": {`+strings.Join(lines, ",\n")+"}}}}"), unbounded)
	require.ErrorContains(t, err, `line 40: action "go": duplicate key "0", first on line 1`)
}

func TestJSONIsHeldToTheLimitOfLevels(t *testing.T) {
	_, err := Parse([]byte(strings.Repeat("[", 100_000)), unbounded)
	require.ErrorContains(t, err, "16 levels")
}

func TestReadingJSONAllocatesLessThanItReserves(t *testing.T) {
	const many = 100_000
	for _, text := range []string{
		string(randomModel(2000, "s", "")),
		"[" + strings.Repeat("0,", many) + "0]",
		`{"states": 100000, "actions": {"go": {"rewards": [` + strings.Repeat("{},", many-1) + "{}]}}}",
	} {
		reserved := 0
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _ = Parse([]byte(text), func(size int) error {
			reserved += size
			return nil
		})
		runtime.ReadMemStats(&after)
		require.Less(t, int(after.TotalAlloc-before.TotalAlloc), reserved, "%.40s", text)
	}
}

func BenchmarkParseJSON(b *testing.B) {
	for _, form := range []struct{ name, prefix, indent string }{{"numbered", "", ""}, {"named", "s", ""}, {"indented", "", " "}} {
		b.Run(form.name, func(b *testing.B) {
			text := randomModel(50_000, form.prefix, form.indent)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				_, err := Parse(text, unbounded)
				require.NoError(b, err)
			}
		})
	}
}
