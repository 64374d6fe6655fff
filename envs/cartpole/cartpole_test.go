package cartpole_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs/cartpole"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/rng"
)

// state is the position, speed, angle and spin.
type state [4]float64

const left, right = 0, 1

func tick(c cartpole.CartPole, from state, push float32) (to state, reward float64, fallen bool) {
	b := gym.NewBlock(c.Describe(), 1)
	for v, value := range from {
		b.State[v][0] = value
	}
	b.Control[0][0] = push
	c.Tick(b)
	for v := range to {
		to[v] = b.State[v][0]
	}
	return to, b.Reward[0], b.Terminated[0]
}

// The values here and in the next test are those of Gymnasium 1.4's CartPole-v1.
func TestATickIsGymnasiums(t *testing.T) {
	for _, c := range []struct {
		from   state
		push   float32
		to     state
		fallen bool
	}{
		{state{0, 0, 0, 0}, right, state{0, 0.1951219512195122, 0, -0.2926829268292683}, false},
		{state{0.1, -0.5, 0.05, 0.8}, left, state{0.09, -0.6957708414539002, 0.066, 1.1079831440853163}, false},
		{state{-1, 2, -0.15, -1.5}, right, state{-0.96, 2.1965917753777977, -0.18, -1.835511203427736}, false},
		{state{2.39, 1, 0, 0}, right, state{2.41, 1.1951219512195121, 0, -0.2926829268292683}, true},
		{state{0, 0, -0.2, -1}, left, state{0, -0.1919689517863068, -0.22, -0.776195252810284}, true},
	} {
		to, reward, fallen := tick(cartpole.CartPole{}, c.from, c.push)
		assert.InDeltaSlice(t, c.to[:], to[:], 1e-14, "%v", c)
		assert.Equal(t, c.fallen, fallen, "%v", c)
		assert.Equal(t, 1.0, reward, "%v", c)
	}
}

func TestPushedRightFromSeed7ItFallsAsGymnasiumsDoes(t *testing.T) {
	var s state
	generator, _ := rng.Seed(big.NewInt(7))
	new(cartpole.CartPole).Start(s[:], &generator)
	require.Equal(t, state{0.012509546660466692, 0.039721380096957554, 0.02756856902451936, -0.027479281000940815}, s)
	for ticks := 1; ticks <= 10; ticks++ {
		var fallen bool
		s, _, fallen = tick(cartpole.CartPole{}, s, right)
		require.Equal(t, ticks == 10, fallen, "tick %d", ticks)
	}
	assert.InDeltaSlice(t, []float64{0.19600265694391739, 1.9933681601412738, -0.24119377983298576, -3.0765268757671302}, s[:], 1e-13)
}

// The limits are 2.4 metres and 12 degrees, which is 0.20944 radians.
func TestItFallsJustPastEachLimit(t *testing.T) {
	for _, side := range []float64{-1, 1} {
		for from, past := range map[state]bool{
			{side * 2.4}:          false,
			{side * 2.4001}:       true,
			{0, 0, side * 0.2094}: false,
			{0, 0, side * 0.2095}: true,
		} {
			_, reward, fallen := tick(cartpole.CartPole{SuttonBarto: true}, from, left)
			assert.Equal(t, past, fallen, "%v", from)
			if past {
				assert.Equal(t, -1.0, reward, "%v", from)
			} else {
				assert.Zero(t, reward, "%v", from)
			}
		}
	}
}

func TestTheMirrorImageMovesAsTheMirrorImage(t *testing.T) {
	mirror := func(s state) state { return state{-s[0], -s[1], -s[2], -s[3]} }
	random := gym.Stream(1)
	for range 200 {
		from := state{2 * random.Signed(), 3 * random.Signed(), 0.2 * random.Signed(), 3 * random.Signed()}
		to, _, _ := tick(cartpole.CartPole{}, from, left)
		image, _, _ := tick(cartpole.CartPole{}, mirror(from), right)
		want := mirror(to)
		require.InDeltaSlice(t, want[:], image[:], 1e-14, "%v", from)
	}
}
