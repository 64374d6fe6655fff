package pomdpfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// head takes three lines, and body two.
const (
	head = "states: low mid high\nactions: wait R\nobservations: dim bright\n"
	body = "T: * identity\nO: * uniform\n"
)

func parse(t *testing.T, text string) *tabular.Partial {
	t.Helper()
	dynamics, err := Parse([]byte(text), nil)
	require.NoError(t, err, text)
	task, err := tabular.PartialOf(&gym.Task{Dynamics: dynamics})
	require.NoError(t, err, text)
	return task
}

func valve(t testing.TB) string {
	text, err := os.ReadFile("../../docs/models/valve.pomdp")
	require.NoError(t, err)
	return string(text)
}

func TestTheExample(t *testing.T) {
	task := parse(t, valve(t))
	require.Equal(t, tabular.Header{
		States: []string{"sound", "worn"}, Actions: []string{"run", "test", "replace"}, Starts: []float64{1, 0},
		Idle: tabular.NoIdle, Discount: 0.95, MaxTicks: 200,
	}, task.Model.Header)
	require.Equal(t, []tabular.Outcome{{Probability: 0.95, Reward: 2}, {Probability: 0.05, Reward: 2, Next: 1}}, task.Model.Outcomes(0, 0))
	require.Equal(t, []tabular.Outcome{{Probability: 1, Reward: -2, Next: 1}}, task.Model.Outcomes(1, 0))
	require.Equal(t, []tabular.Outcome{{Probability: 1, Reward: -8}}, task.Model.Outcomes(1, 2))
	require.Equal(t, &tabular.Readings{
		Names: []string{"quiet", "rattle"}, First: []int32{0, 2, 4, 6, 8, 9, 10}, Reading: []int32{0, 1, 0, 1, 0, 1, 0, 1, 0, 0},
		Chance: []float64{0.7, 0.3, 0.5, 0.5, 0.95, 0.05, 0.1, 0.9, 1, 1},
	}, task.Signal)
	require.Empty(t, task.Gauges)
	require.False(t, task.SeenAtReset)
}

func TestStarts(t *testing.T) {
	const third = 1.0 / 3
	for text, want := range map[string][]float64{
		"":                                 {third, third, third},
		"start: uniform":                   {third, third, third},
		"start: 0.33333 0.33333 0.33333":   {third, third, third},
		"start include: *":                 {third, third, third},
		"start:\n0.2 0 .8":                 {0.2, 0, 0.8},
		"start: 0 1 0":                     {0, 1, 0},
		"start: mid":                       {0, 1, 0},
		"start: 2":                         {0, 0, 1},
		"start: low high":                  {0.5, 0, 0.5},
		"start include: 0 high high":       {0.5, 0, 0.5},
		"start exclude : low":              {0, 0.5, 0.5},
		"start\nexclude:\n2 # not this\n1": {1, 0, 0},
	} {
		for _, whole := range []string{head + text + "\n" + body, head + body + text} {
			assert.InDeltaSlice(t, want, parse(t, whole).Model.Starts, 1e-15, whole)
		}
	}
	for _, start := range []string{"0", "1", "1.0"} {
		assert.Equal(t, []float64{1}, parse(t, "states: 1 actions: 1 observations: 1 start: "+start+" "+body).Model.Starts)
	}
}

func TestSpellingsOfOneModel(t *testing.T) {
	want := parse(t, head+body+"R: R : mid : * : * -1.5")
	require.Equal(t, 1.0, want.Model.Discount)
	require.Equal(t, -1.5, want.Model.Reward(1, 1))
	for _, text := range []string{
		"values: rewards discount: 1.0 " + head + body + "R:1:1:*:*-1.5",
		"values: cost " + head + body + "R: R : mid : * : * +15e-1",
		head + body + "R: R : mid : * : * 1.5 values: costs",
		head + body + "R: R : mid : * : * - 1.5",
		head + body + "R: R : mid : * : * : -1.5",
		head + body + "R: R : mid : mid -1.5 -1.5#",
		head + body + "R: R : mid\n7 7\n-1.5 -1.5\n7 7",
		"observations: dim bright actions:\nwait\nR\nstates: low\nmid high\n" + body + "R: R : mid : * : * -1.5",
	} {
		assert.Equal(t, want, parse(t, text), text)
	}
}

func TestNamesThatLookLikeSomethingElse(t *testing.T) {
	task := parse(t, "states: 1 0\nstart goal é\nactions: T O\nobservations: 1st\nstart: start\nT: * identity T: O : 1 : * 0 T: O : 1 : 4 1 O: * uniform")
	require.Equal(t, []string{"1", "0", "start", "goal", "é"}, task.Model.States)
	require.Equal(t, []string{"1st"}, task.Signal.Names)
	require.Equal(t, []float64{0, 0, 1, 0, 0}, task.Model.Starts)
	require.Equal(t, []tabular.Outcome{{Probability: 1, Next: 4}}, task.Model.Outcomes(0, 1))
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"BOM and CRLF":    func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":              strings.NewReplacer("\n", "\r").Replace,
		"tabs":            strings.NewReplacer(" ", "\t").Replace,
		"no-break spaces": strings.NewReplacer(" ", "\u00a0").Replace,
		"Latin-1 comment": strings.NewReplacer("#", "# caf\xe9").Replace,
		"no last newline": strings.TrimSpace,
		"UTF-16 LE":       func(s string) string { return inUTF16(s, binary.LittleEndian) },
		"UTF-16 BE":       func(s string) string { return inUTF16(s, binary.BigEndian) },
	} {
		assert.Equal(t, parse(t, valve(t)), parse(t, save(valve(t))), name)
		_, err := Parse([]byte(save(head+"# a comment\nT: wiat identity\n")), nil)
		assert.ErrorContains(t, err, "line 5: ", name)
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	const sound = head + body
	for text, want := range map[string]string{
		" # nothing\n":                   "it is empty",
		"discont: 0.9":                   `line 1: unknown keyword "discont"; did you mean "discount"?`,
		"discount 0.9":                   `line 1: expected a colon after discount, but found "0.9"`,
		"discount: 0,9":                  `line 1: expected a number, but found "0,9"`,
		"discount:\n1.5":                 "line 2: discount must be above 0 and at most 1, not 1.5",
		"discount: 0":                    "line 1: discount must be above 0",
		"discount: 0.9 0.8":              `line 1: expected a header such as states:, or an entry T:, O: or R:, but found "0.8"`,
		"values: profit":                 `line 1: values must be reward or cost, not "profit"`,
		"states:\nactions: 2":            "line 1: states needs a count or a list of names",
		"states: 0":                      `line 1: the count of states must be a whole number above 0, not "0"`,
		"actions: 2.5":                   `line 1: the count of actions must be a whole number above 0, not "2.5"`,
		"states: a b\na":                 `line 2: duplicate state "a"`,
		"states: a * b":                  `line 1: states: expected a name in UTF-8, but found "*"`,
		"states: caf\xe9":                `line 1: states: expected a name in UTF-8, but found "caf\xe9"`,
		"states: 2\nactions 2":           "line 2: expected a colon after actions",
		"states: a b\nstart 0.5 0.5":     "line 2: expected a colon after start",
		"states: 2\nstates: 3":           "line 2: states is given twice, first on line 1",
		"start: uniform\nstates: 2":      "line 1: the header states: is missing, or comes too late",
		"states: 2 actions: 2\n" + body:  "line 2: the header observations: is missing",
		"states: 2\nobservations: 2\n\n": "line 2: the header actions: is missing",

		head + "T wait identity":          "line 4: expected a colon after T",
		head + "T: wait identity\n# done": `line 4: the file ends with no entry of T for action "R" and state "low"`,
		head + "T: * identity":            `line 4: the file ends with no entry of O for action "wait" and state "low"`,
		head + "start: 0.5 0.5\n" + body:  "line 4: start needs 3 numbers, one for each state, but has 2",
		head + "start: 0.5 0.5 0.5":       "line 4: start: the probabilities sum to 1.5, not 1",
		head + "start: hihg":              `line 4: unknown state "hihg"; did you mean "high"?`,
		head + "start exclude: *":         "line 4: start excludes every state",
		head + "start include:\n" + body:  "line 4: start names no state",

		sound + "t: wait identity":            `line 6: unknown keyword "t"; did you mean "T"?`,
		sound + "T: wiat identity":            `line 6: unknown action "wiat"; did you mean "wait"?`,
		sound + "O: R : low :\nbrigt 1":       `line 7: unknown observation "brigt"; did you mean "bright"?`,
		sound + "T: R : 3 uniform":            `line 6: unknown state "3": they are numbered from 0 to 2`,
		sound + "T: R :":                      "line 6: expected the state, but found the end of the file",
		sound + "T: R unifrom":                `unknown pattern "unifrom"; did you mean "uniform"?`,
		sound + "T: R low : mid 1":            `line 6: T: R needs 9 numbers (3 states by 3 states), but found "low"`,
		sound + "T: R : low : mid : dim 1":    `line 6: T: R : low : mid must be followed by a number, not "dim"`,
		sound + "T: R : low : mid 1 0":        "line 6: T: R : low : mid needs one number, but has 2",
		sound + "T: R\n1 0 0\n0 1\n0 0 1":     "line 6: T: R needs 9 numbers (3 states by 3 states), but has 8; line 8 has 2",
		sound + "O: *\n1 0\n0 1\n0 0 1\n":     "line 6: O: * needs 6 numbers (3 states by 2 observations), but has 7; line 9 has 3",
		sound + "O: R : low\n0.5 O.5":         `line 7: expected a number, but found "O.5"`,
		sound + "O: R : low 1.5 -0.5":         "line 6: a probability must be from 0 to 1, not 1.5",
		sound + "O: R : low -0.5 1.5":         "line 6: a probability must be from 0 to 1, not -0.5",
		sound + "O: R identity":               "line 6: O: R: identity needs as many observations as states",
		sound + "O: R : low reset":            "line 6: O: R : low: reset stands for a row of T only",
		sound + "T: * : mid : low 0.1\n# end": `line 6: the probabilities of T for action "wait" and state "mid" sum to 1.1, not 1`,
		sound + "T: R : * : * 0":              `line 6: the probabilities of T for action "R" and state "low" sum to 0, not 1`,
		sound + "O: R\n1 0\n.5 .49998\n0 1":   `line 8: the probabilities of O for action "R" and state "mid" sum to 0.99998, not 1`,
		sound + "R: R 1 2 3":                  `line 6: R: R needs a colon and a state, but found "1"`,
		sound + "R: R : * : * 1":              "line 6: R: R : * : * needs 2 numbers, one for each observation, but has 1",
		sound + "R: R : * : * : * -inf":       `line 6: expected a number within ±1e+100, but found "-inf"`,
		sound + "R: R : * : * : * 1e300":      `line 6: expected a number within ±1e+100, but found "1e300"`,
		sound + "R: R : * : * : * 1_0":        `line 6: expected a number, but found "1_0"`,
	} {
		_, err := Parse([]byte(text), nil)
		assert.ErrorContains(t, err, want, text)
	}
}

func within(limit int) gym.Reserve {
	return func(bytes int) error {
		limit -= bytes
		if limit < 0 {
			return errors.New("over the limit")
		}
		return nil
	}
}

func TestHugeModelsAreRefusedBeforeTheyTakeMemory(t *testing.T) {
	const wide = "states: 5000 actions: 2 observations: 5000\n"
	for text, want := range map[string]string{
		"states: 1000001":                       "line 1: a model may have 1000000 states",
		"observations: 99999999999999999999999": "line 1: a model may have 1000000 observations",
		"states: 5000\nactions: 5000":           "line 2: a model may have 1000000 states, and 4194304 pairs",
		wide + "T: * uniform\nO: * identity":    "line 2: with its wildcards written out, a model may have 16777216 values",
		wide + "T: * identity\nO: * uniform":    "line 3: with its wildcards",
		wide + "T: * : * reset\nO: * identity":  "line 2: with its wildcards",
		wide + "T: * identity O: * identity\n" + strings.Repeat("T: * : * : 7 0 ", 2000):         "line 3: with its wildcards",
		"states: 300 actions: 1 observations: 300 T: * uniform O: * uniform\nR: 0 : 0 : 0 : 0 1": "line 2: with its wildcards",
	} {
		_, err := Parse([]byte(text), within(32<<20))
		require.ErrorContains(t, err, want)
		require.Equal(t, tabular.ModelTooLarge, gym.AsError(err, gym.BadOption).Code)
	}
	_, err := Parse([]byte("states: 2000 actions: 2 observations: 1 T: * uniform O: * uniform"), within(32<<20))
	require.EqualError(t, err, "over the limit")
}

// ring is a large sparse model that leans on wildcards.
func ring(states int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "states: %d actions: 3 observations: %d\n", states, states)
	text.WriteString(strings.Repeat("T: * uniform T: * : * : * 0 R: * : * : * : * -1\n", 100))
	text.WriteString("O: * identity\n")
	for state := range states {
		fmt.Fprintf(&text, "T: * : %d : %d 1\nR: 2 : * : * : %d %d\n", state, (state+1)%states, state, state)
	}
	return text.String()
}

func TestWildcardsStaySparseAndMemoryIsCounted(t *testing.T) {
	text := []byte(ring(20_000))
	var before, after runtime.MemStats
	reserved := 0
	runtime.ReadMemStats(&before)
	_, err := Parse(text, func(bytes int) error {
		reserved += bytes
		return nil
	})
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	// This counts garbage too, so it is above the peak.
	taken := int(after.TotalAlloc - before.TotalAlloc)
	require.Less(t, taken, reserved)
	require.Less(t, reserved, 64<<20)

	model := parse(t, string(text)).Model
	require.Equal(t, []tabular.Outcome{{Probability: 1, Reward: -1}}, model.Outcomes(19_999, 1))
	require.Equal(t, []tabular.Outcome{{Probability: 1, Reward: 8, Next: 8}}, model.Outcomes(7, 2))
}

func FuzzPOMDPFiles(f *testing.F) {
	for _, seed := range []string{valve(f), ring(3), randomFile(1).text.String(), randomFile(2).text.String(), head + "start exclude: 1 " + body} {
		// A seed that did not parse would test nothing.
		_, err := Parse([]byte(seed), nil)
		require.NoError(f, err, seed)
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		dynamics, err := Parse(text, within(4<<20))
		if err != nil {
			require.Regexp(t, `^(line [1-9]\d*: .*|it is empty|over the limit)$`, err.Error())
			return
		}
		task := tabular.Sketch(&gym.Task{Dynamics: dynamics})
		model, signal := task.Model, task.Signal
		require.InDelta(t, 1, floats.Sum(model.Starts), 1e-9)
		for row := range len(model.States) * len(model.Actions) {
			total := 0.0
			for _, o := range model.Outcomes(row/len(model.Actions), row%len(model.Actions)) {
				total += o.Probability
				require.False(t, int(o.Next) >= len(model.States) || math.IsInf(o.Reward, 0) || math.IsNaN(o.Reward))
			}
			require.InDelta(t, 1, total, 1e-9)
			require.InDelta(t, 1, floats.Sum(signal.Chance[signal.First[row]:signal.First[row+1]]), 1e-9)
		}
		for _, reading := range signal.Reading {
			require.Less(t, int(reading), len(signal.Names))
		}
	})
}
