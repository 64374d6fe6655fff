package policyplot

import (
	"bytes"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents/solvers"
	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/render"
)

func requireLegible(t *testing.T, s *sheet) {
	var lines []render.Rect
	for _, w := range s.wires {
		lines = append(lines, render.Along(wireWidth, w.points...)...)
	}
	width, height := s.pixels()
	for i, l := range s.labels {
		require.False(t, slices.ContainsFunc(lines, l.Meets), "a line touches %q", l.text)
		require.False(t, slices.ContainsFunc(s.labels[:i], func(other label) bool { return l.Meets(other.Rect) }), "a label touches %q", l.text)
		require.Less(t, (l.Centre.X+l.Size.X/2)*unit, float64(width))
		require.Less(t, (l.Size.Y/2-l.Centre.Y)*unit, float64(height))
	}
}

func randomName(random *gym.Stream) string {
	names := []string{"a", "hear-left", "two words", "\x1b[2J\n", "$x^2$ %s", strings.Repeat("W", 200), strings.Repeat("long ", 40)}
	return names[random.Below(len(names))]
}

func TestNoLabelTouchesALineOrAnother(t *testing.T) {
	for seed := range 24 {
		random := new(gym.Stream(seed))
		steps := 1 + random.Below(16)
		fan := func() (arrows []belief.Arrow) {
			for range random.Below(2 + seed/4) {
				arrows = append(arrows, belief.Arrow{Step: random.Below(steps + 1), Readings: slices.Repeat([]string{randomName(random)}, random.Below(4))})
			}
			return arrows
		}
		g, choices := &belief.Graph{Start: fan()}, []choice{}
		for range steps {
			g.Steps = append(g.Steps, belief.Step{Actions: []any{randomName(random)}, Buys: []string{randomName(random)}, Next: fan()})
			choices = append(choices, choice{[]string{randomName(random)}, dp.Short(randomName(random)), random.Below(2) == 0})
		}
		s := newSheet()
		s.addGraph(g)
		s.addChoices(choices)
		requireLegible(t, s)
	}
}

func TestAPictureHasTheValueAndEachDecision(t *testing.T) {
	task, err := envs.Catalog().Task("ChainInterval-v0", nil)
	require.NoError(t, err)
	solution, err := solvers.Solve(t.Context(), task, dp.Defaults())
	require.NoError(t, err)
	s, err := layOut(task, solution)
	require.NoError(t, err)
	requireLegible(t, s)
	for _, want := range []string{"is -4.984", "null; look after 8 ticks", "restart; look after 11 ticks"} {
		require.Contains(t, fmt.Sprint(s.labels), want)
	}
	content, err := PNG(t.Context(), task, solution)
	require.NoError(t, err)
	_, err = png.Decode(bytes.NewReader(content))
	require.NoError(t, err)

	task, err = envs.Catalog().Task("ChainInterval-v0", gym.Options{"length": mostStates + 1})
	require.NoError(t, err)
	require.ErrorContains(t, Check(task), "at most 64 states")
}

func TestAChartLeavesOutNeverAndJoinsEqualLines(t *testing.T) {
	chart := IntervalChart(&belief.Intervals{Regime: "wet", Chances: []float64{0, 1}, States: []belief.IntervalsRow{
		{State: "a", Intervals: []dp.Ticks{dp.Never, 3}}, {State: "b", Intervals: []dp.Ticks{dp.Never, dp.Never}}, {State: "c", Intervals: []dp.Ticks{dp.Never, 3}},
	}})
	require.Len(t, chart.Series, 2)
	require.Equal(t, "state a, c", chart.Series[0].Name)
	require.Len(t, chart.Series[0].Points, 1)
	_, err := chart.Image()
	require.NoError(t, err)
	chart.Series = chart.Series[1:]
	_, err = chart.Image()
	require.NoError(t, err)
}
