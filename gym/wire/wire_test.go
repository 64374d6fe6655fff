package wire_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
	"github.com/peekgym/peekgym/gym/wire"
)

// eachBatch visits every built-in task, sensing and autoreset mode. Odd numbers of lanes strain alignment.
func eachBatch(t *testing.T, check func(t *testing.T, task *gym.Task, batch gym.Batch)) {
	catalog := envs.Catalog()
	for _, entry := range catalog.Entries {
		variants := gymtest.Variants(t, catalog, entry.ID)
		require.NotEmpty(t, variants, entry.ID)
		for _, variant := range variants {
			for _, mode := range []gym.Autoreset{gym.NextStep, gym.SameStep, gym.Disabled} {
				t.Run(fmt.Sprint(entry.ID, "/", variant.Name, "/", mode), func(t *testing.T) {
					check(t, variant.Task, gym.Batch{Lanes: 1, Autoreset: mode})
					check(t, variant.Task, gym.Batch{Lanes: 3, Autoreset: mode, Totals: true})
				})
			}
		}
	}
}

func specOf(t *testing.T, id string) gym.Spec {
	task, err := envs.Catalog().Task(id, nil)
	require.NoError(t, err)
	return task.Spec(gym.Batch{Lanes: 2})
}

// itemSizes are NumPy's.
var itemSizes = map[string]int{"bool": 1, "float32": 4, "float64": 8, "int64": 8}

func count(column wire.Column) int {
	n := 1
	for _, length := range column.Shape {
		n *= length
	}
	return n
}

func end(column wire.Column) int { return column.Offset + count(column)*itemSizes[column.Dtype] }

// read takes a column from a message by its layout alone, as a client in another language would.
func read(message []byte, column wire.Column) (values []float64) {
	for item := range slices.Chunk(message[column.Offset:end(column)], itemSizes[column.Dtype]) {
		switch column.Dtype {
		case "bool":
			values = append(values, float64(item[0]))
		case "float32":
			values = append(values, float64(math.Float32frombits(binary.LittleEndian.Uint32(item))))
		case "float64":
			values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(item)))
		case "int64":
			values = append(values, float64(int64(binary.LittleEndian.Uint64(item))))
		}
	}
	return values
}

func widen(values []float32) (wide []float64) {
	for _, x := range values {
		wide = append(wide, float64(x))
	}
	return wide
}

func TestColumnsAreAlignedAndApart(t *testing.T) {
	eachBatch(t, func(t *testing.T, task *gym.Task, batch gym.Batch) {
		spec := task.Spec(batch)
		layout := wire.NewLayout(spec)
		free := wire.HeaderSize
		for _, column := range layout.Columns {
			require.Contains(t, itemSizes, column.Dtype)
			assert.Zero(t, column.Offset%itemSizes[column.Dtype], column.Name)
			assert.GreaterOrEqual(t, column.Offset, free, column.Name)
			assert.Equal(t, batch.Lanes, column.Shape[0], column.Name)
			free = end(column)
			switch column.Name {
			case "observation":
				assert.Equal(t, free, layout.ResetSize)
			case "final_observation":
				assert.GreaterOrEqual(t, column.Offset, layout.StepSize)
			default:
				assert.LessOrEqual(t, free, layout.StepSize, column.Name)
			}
		}
		assert.Equal(t, free, layout.FinalSize)
		assert.Equal(t, wire.HeaderSize, layout.Actions.Offset)
		assert.Equal(t, end(layout.Actions), wire.ActionsSize(spec))
	})
}

func TestAMailboxsPartsAreAlignedAndApart(t *testing.T) {
	const cacheLine = 128
	eachBatch(t, func(t *testing.T, task *gym.Task, batch gym.Batch) {
		spec := task.Spec(batch)
		box := wire.NewMailbox(wire.NewLayout(spec).Sizes(spec))
		requestEnd := box.Request + wire.ActionsSize(spec)
		free := 0
		for _, part := range []struct{ offset, size, alignment int }{
			{box.Posted, 4, 4},
			{box.Request, wire.ActionsSize(spec), 8},
			{box.Answered, 4, 4},
			{box.Polling, 4, 4},
			{box.Reply, wire.NewLayout(spec).FinalSize, 8},
		} {
			assert.GreaterOrEqual(t, part.offset, free)
			assert.Zero(t, part.offset%part.alignment)
			free = part.offset + part.size
		}
		assert.LessOrEqual(t, free, box.Size)
		assert.Less(t, (requestEnd-1)/cacheLine, box.Answered/cacheLine, "a cache line has two writers")
	})
}

func TestStepsThroughMessagesEqualStepsInProcess(t *testing.T) {
	eachBatch(t, func(t *testing.T, task *gym.Task, batch gym.Batch) {
		direct, err := task.New(batch)
		require.NoError(t, err)
		served, err := task.New(batch)
		require.NoError(t, err)
		spec := direct.Spec()
		want := gym.NewResult(spec)
		sent, received := wire.NewFrame(spec, nil), wire.NewFrame(spec, nil)
		asked, heard := wire.NewActions(spec, nil), wire.NewActions(spec, nil)
		require.NoError(t, direct.Reset(gym.Seeded(1), want))
		require.NoError(t, served.Reset(gym.Seeded(1), &sent.Result))

		random := gym.Stream(1)
		actions := make([]float32, batch.Lanes*spec.Action.Width())
		for id := uint32(1); want.Ended == 0; id++ {
			spec.Action.Sample(actions, &random)
			require.NoError(t, direct.Step(actions, want))

			copy(heard.Memory, asked.Pack(actions))
			require.Equal(t, widen(actions), read(heard.Memory, sent.Actions))
			heard.Unpack()
			require.NoError(t, served.Step(heard.Values(), &sent.Result))

			reply := sent.Pack(wire.Header{Verb: wire.VerbStep, ID: id})
			copy(received.Memory, reply)
			require.Equal(t, id, received.Unpack())
			require.Equal(t, *want, received.Result)
			byName := map[string][]float64{"observation": widen(want.Observation), "reward": want.Reward, "cost": want.Cost, "discount": want.Discount}
			for _, column := range sent.Columns {
				if values, ok := byName[column.Name]; ok {
					require.Equal(t, values, read(reply, column), column.Name)
				}
			}
		}
	})
}

func TestAHeaderIsFourLittleEndianWords(t *testing.T) {
	header := wire.Header{Verb: wire.VerbStep, ID: 0x01020304, Env: 7}
	message := slices.Repeat([]byte{0xff}, wire.HeaderSize)
	header.Put(message)
	assert.Equal(t, []byte{2, 0, 0, 0, 4, 3, 2, 1, 7, 0, 0, 0, 0, 0, 0, 0}, message)
	assert.Equal(t, header, wire.ReadHeader(message))
}

func TestAFractionDoesNotTravelAsADiscreteAction(t *testing.T) {
	actions := wire.NewActions(specOf(t, "CartPole-v1"), nil)
	actions.Pack([]float32{1, 0.5})
	actions.Unpack()
	assert.Equal(t, []float32{1, gym.NotWhole}, actions.Values())
}

func TestSeedsStayExact(t *testing.T) {
	huge := new(big.Int).Lsh(big.NewInt(1), 100)
	for text, want := range map[string]gym.Reset{
		`null`:                              {},
		`9007199254740993`:                  {Seed: big.NewInt(1<<53 + 1)},
		`"1267650600228229401496703205376"`: {Seed: huge},
		`[3, null, "4"]`:                    {Seeds: []*big.Int{big.NewInt(3), nil, big.NewInt(4)}},
	} {
		var arguments, echoed wire.ResetArguments
		require.NoError(t, wire.Decode([]byte(`{"seed":`+text+`}`), &arguments))
		assert.Equal(t, want, arguments.How(), text)

		written, err := json.Marshal(wire.Arguments(want))
		require.NoError(t, err)
		require.NoError(t, wire.Decode(written, &echoed))
		assert.Equal(t, want, echoed.How(), text)
	}
}

func TestBadSeedsAreRefused(t *testing.T) {
	for _, text := range []string{`1.5`, `1e3`, `true`, `""`, `"0x10"`, `[1, [2]]`, strings.Repeat("9", 1001)} {
		err := wire.Decode([]byte(`{"seed":`+text+`}`), new(wire.ResetArguments))
		require.Error(t, err, text)
		assert.Equal(t, gym.BadReset, gym.AsError(err, "").Code, text)
	}
}

func TestJSONActions(t *testing.T) {
	for _, c := range []struct {
		task, text string
		// want is the actions as they print, or empty for a refusal. The engine refuses a NaN.
		want string
	}{
		{"CartPole-v1", `[1, 0]`, "[1 0]"},
		{"CartPole-v1", `[1.0, 1.00000000001]`, "[1 NaN]"},
		{"CartPole-v1", `[null, 1]`, "[NaN 1]"},
		{"CartPole-v1", `[[1], [0]]`, ""},
		{"CartPole-v1", `[1]`, ""},
		{"CartPole-v1", `[1, "0"]`, ""},
		{"PendulumSkip-v0", `[[0.5, 1], [-2, -1]]`, "[0.5 1 -2 -1]"},
		{"PendulumSkip-v0", `[0.5, 1, -2, -1]`, ""},
		{"PendulumSkip-v0", `[[0.5], [1, -2, -1]]`, ""},
	} {
		spec := specOf(t, c.task)
		actions := make([]float32, spec.Lanes*spec.Action.Width())
		err := wire.DecodeActions(actions, []byte(c.text), spec)
		if c.want == "" {
			require.Error(t, err, c.text)
			assert.Equal(t, gym.BadAction, gym.AsError(err, "").Code, c.text)
		} else {
			require.NoError(t, err, c.text)
			assert.Equal(t, c.want, fmt.Sprint(actions), c.text)
		}
	}
}
