package pendulum_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/envs/pendulum"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/rng"
)

type state struct{ angle, speed float64 }

func tick(p gym.Dynamics, from state, torque float32) (to state, reward float64) {
	b := gym.NewBlock(p.Describe(), 1)
	b.State[0][0] = from.angle
	b.State[1][0] = from.speed
	b.Control[0][0] = torque
	p.Tick(b)
	return state{b.State[0][0], b.State[1][0]}, b.Reward[0]
}

// The values are those of Gymnasium 1.4's Pendulum-v1, with NumPy 2.
func TestATickIsGymnasiums(t *testing.T) {
	for _, c := range []struct {
		gravity float64
		from    state
		torque  float32
		to      state
		reward  float64
	}{
		{10, state{0.5, -1}, 1.5, state{0.4792284576976576, -0.41543084604684777}, -0.3522500001359731},
		{10, state{-3, 2}, -2, state{-2.9202920003022452, 1.5941599939550997}, -9.40400000018999},
		{10, state{7, 0.25}, 0.3, state{7.039386997541362, 0.7877399508272313}, -0.5201633038518645},
		{10, state{1.5, 7.9}, 2, state{1.9, 8}, -8.49500000018999},
		{10, state{-1.5, -7.9}, -2, state{-1.9, -8}, -8.49500000018999},
		{1.62, state{2, 0}, 0, state{2.005523981867966, 0.11047963735932034}, -4},
	} {
		to, reward := tick(&pendulum.Pendulum{G: c.gravity}, c.from, c.torque)
		assert.InDelta(t, c.to.angle, to.angle, 1e-13, "%v", c)
		assert.InDelta(t, c.to.speed, to.speed, 1e-13, "%v", c)
		assert.InDelta(t, c.reward, reward, 1e-13, "%v", c)
	}
}

func TestSeed7StartsWhereGymnasiumsDoes(t *testing.T) {
	p := &pendulum.Pendulum{G: 10}
	generator, _ := rng.Seed(big.NewInt(7))
	start := make([]float64, 2)
	p.Start(start, &generator)
	assert.Equal(t, []float64{0.7859979977652181, 0.794427601939151}, start)

	seen := [][]float64{{0}, {0}, {0}}
	p.Observe(seen, gym.State{start[:1], start[1:]})
	assert.InDeltaSlice(t, []float64{0.7066825, 0.7075308, 0.7944276}, []float64{seen[0][0], seen[1][0], seen[2][0]}, 1e-7)
}

func TestVersion0MovesBeforeItClipsTheSpeed(t *testing.T) {
	// Level, the rod gains (15 + 3 × 2) × 0.05 of speed.
	to, _ := tick(pendulum.V0().(gym.Dynamics), state{math.Pi / 2, 8}, 2)
	assert.InDelta(t, math.Pi/2+9.05*0.05, to.angle, 1e-13)
	assert.Equal(t, 8.0, to.speed)
}

// The integrator is symplectic, so the energy of a uniform rod wobbles but does not drift.
func TestAFreeSwingKeepsItsEnergy(t *testing.T) {
	energy := func(s state) float64 { return s.speed*s.speed/6 + 5*(1+math.Cos(s.angle)) }
	for _, angle := range []float64{1, 2, 3} {
		start := state{angle, 0}
		s := start
		for range 2000 {
			s, _ = tick(&pendulum.Pendulum{G: 10}, s, 0)
			if !assert.InEpsilon(t, energy(start), energy(s), 0.12, "from %v", angle) {
				break
			}
		}
	}
}

func TestGustsHaveTheirDeviationAndKeepTheLimits(t *testing.T) {
	const lanes = gym.BlockSize
	blow := func(gust float64) *gym.Block {
		p := &pendulum.Pendulum{G: 10, Gust: gust}
		b := gym.NewBlock(p.Describe(), lanes)
		seeds := gym.Stream(1)
		for lane := range b.Noise {
			b.Noise[lane] = seeds.Split()
		}
		p.Tick(b)
		return b
	}
	assert.InEpsilon(t, 0.5, stat.StdDev(blow(0.5).State[1], nil), 4/math.Sqrt(2*lanes))
	storm := blow(100)
	assert.InDeltaSlice(t, make([]float64, lanes), storm.State[1], 8)
	assert.NotContains(t, storm.Terminated, true)
}
