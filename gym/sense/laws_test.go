package sense_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
)

// player is one lane, with its totals.
type player struct {
	t    *testing.T
	task *gym.Task
	env  *gym.Engine
	out  *gym.Result
}

func build(t *testing.T, id string, options ...gym.Options) *gym.Task {
	task, err := envs.Catalog().Task(id, gym.Merge(options...))
	require.NoError(t, err)
	return task
}

func play(t *testing.T, task *gym.Task, seed uint64) *player {
	env, err := task.New(gym.Batch{Totals: true, Autoreset: gym.Disabled})
	require.NoError(t, err)
	p := &player{t, task, env, gym.NewResult(env.Spec())}
	require.NoError(t, env.Reset(gym.Seeded(seed), p.out))
	return p
}

func (p *player) step(action ...float32) *gym.Result {
	require.NoError(p.t, p.env.Step(action, p.out))
	return p.out
}

// shop is how a test expects sensors to be sold: their fees, and the fields of the observation that each shows.
type shop struct {
	id      string
	options gym.Options
	fees    []float64
	fields  [][]int
	free    []int
}

var shops = []shop{
	{"PendulumGust-v0", gym.Options{"sensing": "full", "cost": 0.25}, []float64{0.25}, [][]int{{0, 1, 2}}, nil},
	{"PendulumGust-v0", gym.Options{"sensing": "skip"}, []float64{0.5}, [][]int{{0, 1, 2}}, nil},
	{"PendulumGust-v0", gym.Options{"sensing": "select"}, []float64{0.25, 0.25}, [][]int{{0, 1}, {2}}, nil},
	{"PendulumGust-v0", gym.Options{"sensing": "select", "sensors": sense.Sensors{{Name: "speed", Cost: 0.125}, {Name: "angle", Cost: 3}}},
		[]float64{0.125, 3}, [][]int{{2}, {0, 1}}, nil},
	{"CartPole-v1", gym.Options{"sensing": "select", "cost": 2, "pricing": "bonus", "sensors": sense.Sensors{
		{Name: "pole", Cost: 0.5, Fields: []string{"spin", "angle"}}, {Name: "position"},
	}}, []float64{1, 0}, [][]int{{2, 3}, {0}}, []int{1}},
	{"Chain-v0", gym.Options{"sensing": "select", "cost": 4, "max_interval": 100}, []float64{4}, [][]int{{0}}, nil},
}

// The twin always looks, so it shows what each sample must be. The rest is kept by hand.
func TestSamplesAndFeesAgreeWithATwin(t *testing.T) {
	for i, s := range shops {
		for _, delay := range []int{0, 1, 5} {
			for _, loss := range []float64{0, 0.3, 1} {
				for _, budget := range []any{nil, 0, 7} {
					t.Run(fmt.Sprint(i, " delay ", delay, " loss ", loss, " budget ", budget), func(t *testing.T) {
						for seed := range uint64(3) {
							s.check(t, delay, loss, budget, seed)
						}
					})
				}
			}
		}
	}
}

func (s shop) check(t *testing.T, delay int, loss float64, budget any, seed uint64) {
	p := play(t, build(t, s.id, s.options, gym.Options{"delay": delay, "loss": loss, "max_looks": budget, "max_ticks": 60}), seed)
	twin := play(t, build(t, s.id, gym.Options{"sensing": "full", "cost": 0, "max_ticks": 60}), seed)
	space, random := p.task.Sight.Action, gym.Stream(seed)
	action := make([]float32, space.Width())
	truths := [][]float32{slices.Clone(twin.out.Observation)}
	bought := [][]bool{nil}
	taken := make([]int, len(s.fees))
	left, limited := budget.(int)
	looks, paid := 0, 0.0

	for tick := 1; !p.out.Done(0); tick++ {
		space.Sample(action, &random)
		out, truth := p.step(action...), twin.step(action[0])
		truths = append(truths, slices.Clone(truth.Observation))
		bought = append(bought, make([]bool, len(s.fees)))
		fee, bonus := 0.0, 0.0
		for k := range s.fees {
			asked := space.Width() == 1 || action[1+k] >= (space.Fields[1+k].Low+space.Fields[1+k].High)/2
			if asked && (!limited || left > 0) {
				bought[tick][k] = true
				fee += s.fees[k]
				left--
				looks++
			}
			if s.options["pricing"] == "bonus" {
				bonus += s.fees[k]
			}

			due := tick > delay && bought[tick-delay][k]
			arrived := due
			if delay > 0 || loss > 0 {
				arrived = out.Arrived[k]
			}
			require.False(t, arrived && (!due || loss == 1), "a sample came from nowhere")
			require.False(t, due && !arrived && loss == 0, "a sample went missing")
			if arrived {
				taken[k] = tick - delay
			}
			for _, field := range s.fields[k] {
				require.Equal(t, truths[taken[k]][field], out.Observation[field])
			}
			if space.Width() > 1 {
				require.Equal(t, float32(tick-taken[k]), out.Observation[len(truth.Observation)+k], "age")
			}
		}
		paid += fee
		for _, field := range s.free {
			require.Equal(t, truth.Observation[field], out.Observation[field])
		}
		if limited {
			require.Equal(t, float32(left), out.Observation[len(out.Observation)-1])
		}
		if s.options["sensing"] == "select" {
			require.Equal(t, bought[tick], out.Bought)
		}
		require.Equal(t, slices.Contains(bought[tick], true), out.Looked[0])
		require.Equal(t, fee, out.Cost[0])
		require.Equal(t, truth.Reward[0]+(bonus-fee), out.Reward[0])
		require.Equal(t, truth.Done(0), out.Done(0))
	}
	require.Equal(t, paid, p.out.Totals.Cost[0])
	require.Equal(t, float64(looks), p.out.Totals.Looks[0])
}

func TestOneSensorForEverythingIsSkip(t *testing.T) {
	for _, entry := range envs.Catalog().Entries {
		for _, more := range []gym.Options{{"pricing": "bonus"}, {"show_age": false}, {"delay": 2, "loss": 0.3, "max_looks": 9}} {
			common := gym.Merge(entry.Example, more, gym.Options{"fee_timing": "look"})
			skip := play(t, build(t, entry.ID, common, gym.Options{"sensing": "skip", "cost": 0.3}), 4)
			all := sense.Sensor{Name: "all", Cost: 0.3}
			for _, v := range skip.task.Description.Visible() {
				all.Fields = append(all.Fields, v.Name)
			}
			one := play(t, build(t, entry.ID, common, gym.Options{"sensing": "select", "sensors": sense.Sensors{all}}), 4)
			action, random := make([]float32, 2), gym.Stream(1)
			for !skip.out.Done(0) {
				skip.task.Sight.Action.Sample(action, &random)
				want, got := *skip.step(action...), *one.step(action...)
				require.Equal(t, want.Looked, got.Bought)
				got.Bought = nil
				require.Equal(t, want, got, entry.ID)
			}
		}
	}
}

func TestEachSensorLosesItsOwnShare(t *testing.T) {
	const ticks, chance = 20000, 0.3
	p := play(t, build(t, "Pendulum-v1", gym.Options{"sensing": "select", "loss": chance, "max_ticks": 0}), 0)
	shares := map[[2]bool]float64{}
	for range ticks {
		shares[[2]bool(p.step(0, 1, 1).Arrived)] += 1.0 / ticks
	}
	require.InDelta(t, chance*chance, shares[[2]bool{false, false}], 0.01)
	require.InDelta(t, chance*(1-chance), shares[[2]bool{true, false}], 0.01)
	require.InDelta(t, chance*(1-chance), shares[[2]bool{false, true}], 0.01)
}

func TestUnderNoiseBetaRisesToFitTheBudget(t *testing.T) {
	limited := play(t, build(t, "PendulumNoise-v0", gym.Options{"max_looks": 1.25}), 2)
	twin := play(t, build(t, "PendulumNoise-v0"), 2)
	for _, c := range []struct{ asked, given, left float32 }{{0.25, 0.25, 0.5}, {1, 1, 0.5}, {0, 0.5, 0}, {0, 1, 0}} {
		got, want := limited.step(1, c.asked), twin.step(1, c.given)
		require.Equal(t, append(slices.Clone(want.Observation), c.left), got.Observation)
		require.Equal(t, want.Cost, got.Cost)
		require.Equal(t, want.Looked, got.Looked)
	}
}

func TestLossAndDelayLeaveTheNoiseAsItWas(t *testing.T) {
	late := play(t, build(t, "PendulumNoise-v0", gym.Options{"loss": 0.5, "delay": 1}), 2)
	twin := play(t, build(t, "PendulumNoise-v0"), 2)
	seen, sent, arrivals := slices.Clone(twin.out.Observation), []float32(nil), 0
	for range 40 {
		if late.step(1, 0.5).Arrived[0] {
			seen = sent
			arrivals++
		}
		require.Equal(t, seen, late.out.Observation)
		sent = slices.Clone(twin.step(1, 0.5).Observation)
	}
	require.InDelta(t, 20, arrivals, 10)
}

func TestAStretchPastTheBudgetRunsBlindAndFree(t *testing.T) {
	for _, timing := range []string{"look", "start"} {
		common := gym.Options{"sensing": "interval", "cost": 2, "fee_timing": timing}
		p := play(t, build(t, "PendulumGust-v0", common, gym.Options{"max_looks": 1}), 0)
		twin := play(t, build(t, "PendulumGust-v0", common), 0)
		last := append(slices.Clone(twin.step(1, 3).Observation), 0)
		require.Equal(t, last, p.step(1, 3).Observation)
		require.Equal(t, []float64{2}, p.out.Cost)

		require.Equal(t, twin.step(1, 4).TaskReward, p.step(1, 4).Reward)
		require.Equal(t, last, p.out.Observation)
		require.Equal(t, gym.Outcome{Reward: p.out.Reward[0], TaskReward: p.out.Reward[0], Discount: 1, Ticks: 4}, new(p.env.Spec()).Outcome(p.out, 0))
	}
}

func TestALookThatAnEndingPreventsIsNotCounted(t *testing.T) {
	p := play(t, build(t, "Pendulum-v1", gym.Options{"sensing": "interval", "max_looks": 2, "max_ticks": 3}), 0)
	require.Equal(t, float32(2), p.step(0, 5).Observation[3])
	require.Equal(t, []bool{true}, p.out.CutShort)
}
