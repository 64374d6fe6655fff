package reproduce

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// upFrom is an episode that hangs until a tick, and is then upright. It misses every other look.
func upFrom(from int) episode {
	e := make(episode, 200)
	for t := range e {
		e[t].beta = float64(t % 2)
		if t < from {
			e[t].angle, e[t].reward = math.Pi, -10
		}
	}
	return e
}

func policy(starts ...int) Measures {
	var episodes []episode
	for _, from := range starts {
		episodes = append(episodes, upFrom(from))
	}
	return measure(episodes)
}

func TestSwingingThroughTheTopIsNotBalancing(t *testing.T) {
	swinging, steady := policy(199, 190, 200, 160), policy(30, 40, 50, 60)
	require.Zero(t, swinging.Balanced)
	require.Nil(t, swinging.Upright)
	require.Equal(t, "does not balance", Scenario{Seeds: []Measures{swinging}}.ticksToUpright())
	require.False(t, *skipClaims[0].judge(swinging, steady))
	require.True(t, *skipClaims[0].judge(steady, steady))
	for _, c := range slices.Concat(skipClaims[1:], noiseClaims) {
		require.Nil(t, c.judge(swinging, steady), c.says)
		require.NotNil(t, c.judge(steady, steady), c.says)
	}
	require.Nil(t, skipClaims[1].judge(steady, swinging), "there is no swing-up to compare with")
}

func TestTicksToUprightLeavesOutFailures(t *testing.T) {
	mostly := policy(append(slices.Repeat([]int{40}, 19), 200)...)
	require.InDelta(t, 0.95, mostly.Balanced, 1e-12)
	require.InDelta(t, 40, *mostly.Upright, 1e-12)
	failing := policy(slices.Repeat([]int{200}, 20)...)
	require.Equal(t, "40.00 in 1 of 2 seeds", Scenario{Seeds: []Measures{mostly, failing}}.ticksToUpright())
}

func TestAVerdictCountsOnlySeedsThatBalance(t *testing.T) {
	yes, no := new(true), new(false)
	require.Equal(t, "holds: 2 of 2 seeds that balance", Claim{Holds: []*bool{yes, nil, yes}}.verdict())
	require.Equal(t, "mixed: 1 of 2 seeds", Claim{Holds: []*bool{yes, no}}.verdict())
	require.Equal(t, "no verdict: it does not balance", Claim{Holds: []*bool{nil}}.verdict())
}

func TestIntervalsCarryBothErrors(t *testing.T) {
	// Either way there are three samples of deviation 10, and Student's t for them is 4.303.
	alike := policy(30, 40, 50)
	for _, seeds := range [][]Measures{{alike, alike}, {policy(30, 30), policy(40, 40), policy(50, 50)}} {
		s := Scenario{Seeds: seeds}
		require.Equal(t, "40.00 ± 24.84", s.ticksToUpright())
		require.Equal(t, "-400.0 ± 248.4", s.estimate(func(t totals) []float64 { return t.taskReturn }).String())
	}
}
