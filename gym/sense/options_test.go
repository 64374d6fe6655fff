package sense_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/envs/pendulum"
	"github.com/peekgym/peekgym/gym"
)

func selecting(sensors string) gym.Options {
	return gym.Options{"sensing": "select", "sensors": json.RawMessage(sensors)}
}

func TestWhatMeansNothingIsRefusedWithTheReason(t *testing.T) {
	for want, options := range map[string]gym.Options{
		`unknown state variable "angel"; did you mean "angle"`: selecting(`{"angel": 1}`),
		"angle is given twice":                                 selecting(`{"angle": 1, "angle": 2}`),
		"angle is shown by angle and again by all":             selecting(`{"angle": 1, "all": {"cost": 1, "fields": ["speed", "angle"]}}`),
		"price from 0":                            selecting(`{"angle": -1}`),
		`angle must be a price, or`:               selecting(`{"angle": "dear"}`),
		`not {"fields"`:                           selecting(`{"all": {"fields": ["angle"]}}`),
		`not {"price"`:                            selecting(`{"angle": {"price": 1}}`),
		"not null":                                selecting(`{"angle": null}`),
		"all has no fields":                       selecting(`{"all": {"cost": 1, "fields": []}}`),
		"each sensor's price by its name":         selecting(`["angle"]`),
		"plain text":                              selecting(`{"a\nb": {"cost": 1, "fields": ["angle"]}}`),
		"sensors is for sensing=select, not skip": {"sensors": gym.Options{"angle": 1}},
		"sensing=select does not have":            {"sensing": "select", "fee_timing": "start"},
		"delay needs a decision on every tick":    {"sensing": "plan", "delay": 1},
		"delay: must be at least 0":               {"delay": -1},
		"delay: must be a whole number":           {"delay": 0.5},
		"loss: must be at most 1":                 {"loss": 10},
		"max_looks: must be at least 0":           {"max_looks": -1},
		"max_looks: must be a finite number":      {"max_looks": "few"},
		"whole number under sensing=skip":         {"max_looks": 2.5},
	} {
		_, err := envs.Catalog().Task("PendulumGust-v0", options)
		require.ErrorContains(t, err, want)
	}
}

func TestPricesScaleWithCost(t *testing.T) {
	priced := selecting(`{"speed": 0.25, "angle": {"cost": 2}}`)
	require.Equal(t, []float64{0.25, 2}, build(t, "PendulumGust-v0", priced).Fees.BySensor, "the id's own cost is set aside")
	require.Equal(t, []float64{0.75, 6}, build(t, "PendulumGust-v0", priced, gym.Options{"cost": 3}).Fees.BySensor)
}

func TestTheOrderOfSensorsIsKept(t *testing.T) {
	task := build(t, "Pendulum-v1", selecting(`{"speed": 1, "angle": 2}`))
	text, err := json.Marshal(task.Options())
	require.NoError(t, err)
	var stored gym.StoredOptions
	require.NoError(t, json.Unmarshal(text, &stored))
	require.Equal(t, []string{"speed", "angle"}, build(t, "Pendulum-v1", stored).Spec(gym.Batch{}).Sensors)
	require.Empty(t, task.Differences(stored))
	require.Equal(t, []string{"sensors"}, build(t, "Pendulum-v1", selecting(`{"angle": 2, "speed": 1}`)).Differences(stored))
}

func TestASnapshotNeedsTheSameRules(t *testing.T) {
	open := func(options gym.Options) (*gym.Engine, *gym.Result) {
		env, err := build(t, "PendulumGust-v0", options).New(gym.Batch{})
		require.NoError(t, err)
		return env, gym.NewResult(env.Spec())
	}
	for _, name := range []string{"delay", "loss", "max_looks"} {
		with, withOut := open(gym.Options{name: 1})
		without, withoutOut := open(nil)
		snapshot, err := with.Snapshot()
		require.NoError(t, err)
		require.ErrorContains(t, without.Restore(snapshot, withoutOut), "another "+name)
		snapshot, err = without.Snapshot()
		require.NoError(t, err)
		require.ErrorContains(t, with.Restore(snapshot, withOut), "another "+name)
	}
}

type leaky struct {
	pendulum.Pendulum
	Loss float64 `json:"loss" doc:"watts"`
}

func TestATaskKeepsItsOwnOptionOfARulesName(t *testing.T) {
	catalog := envs.Catalog().With(gym.Entry{ID: "Leaky", Config: func() gym.Config { return &leaky{Loss: 5} }})
	task, err := catalog.Task("Leaky", gym.Options{"loss": 40})
	require.NoError(t, err)
	require.InDelta(t, 40, task.Options()["loss"], 0)
	require.False(t, task.Sight.Lossy)
}

func TestNoiseScaleSetsTheLargestError(t *testing.T) {
	for _, c := range []struct {
		scale any
		want  []float64
	}{{0.5, []float64{0.5, 0.5}}, {[]float64{0, 2}, []float64{0, 2}}, {gym.Options{"speed": 3}, []float64{0.4 * math.Pi, 3}}} {
		task := build(t, "PendulumNoise-v0", gym.Options{"noise_scale": c.scale})
		require.Equal(t, c.want, []float64{task.Description.State[0].Noise, task.Description.State[1].Noise})
		p, twin := play(t, task, 0), play(t, build(t, "Pendulum-v0"), 0)
		largest := 0.0
		for range 200 {
			largest = max(largest, math.Abs(float64(p.step(1, 1).Observation[2]-twin.step(1).Observation[2])))
			require.True(t, task.Sight.Observation.Contains(p.out.Observation))
		}
		require.InEpsilon(t, c.want[1], largest, 0.03)
	}
	for want, scale := range map[string]any{
		"has 1 scales": []int{1}, "must be a number": -1, "unknown state variable": gym.Options{"sped": 1}, "above 0": 0,
	} {
		_, err := envs.Catalog().Task("PendulumNoise-v0", gym.Options{"noise_scale": scale})
		require.ErrorContains(t, err, want)
	}
}
