package replay

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/nn"
)

func build(t *testing.T, id string, options gym.Options) *gym.Task {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	return task
}

func settingsOf[T agents.Trainer](t *testing.T, agent agents.Agent, task *gym.Task, changes gym.Options) T {
	trainer, err := agent.Trainer(task, changes)
	require.NoError(t, err)
	return trainer.(T)
}

func scatter(values []float32, deviation float64, random *gym.Stream) {
	for i := range values {
		values[i] = float32(deviation * random.Normal())
	}
}

func TestPrioritiesAreDrawnAsALinearScanWouldDrawThem(t *testing.T) {
	random := gym.Stream(1)
	for _, slots := range []int{1, 2, 7, 16, 37} {
		tree, plain, total := newPriorities(slots), make([]int, slots), 0
		for range 3 * slots {
			slot, priority := random.Below(slots), random.Below(5)
			total += priority - plain[slot]
			plain[slot] = priority
			tree.set(slot, float64(priority))
			// Each unit of the total is asked for once, so each slot must come up as often as its priority.
			found := make([]int, slots)
			for unit := range total {
				found[tree.find((float64(unit)+0.5)/float64(total))]++
			}
			require.Equal(t, plain, found)
			if total > 0 {
				require.Positive(t, plain[tree.find(1)])
			}
		}
	}
}

func TestWeightsUndoThePriorities(t *testing.T) {
	task := build(t, "CartPole-v1", nil)
	s := settingsOf[*DQNSettings](t, DQN, task, gym.Options{"priority": 1, "buffer": 5})
	p, err := s.layOut(task)
	require.NoError(t, err)
	b, random := newBuffer(&s.Settings, p), gym.Stream(0)
	for range 8 {
		b.add(entry{}, nil, nil, nil, none)
	}
	b.reprioritise(&batch{slots: []int{0, 1, 2, 3, 4}, errors: []float64{1, 2, 3, 4, 10}})
	x := newBatch(4000, p)
	b.draw(x, 1, &random)
	shares, weights := make([]float64, 5), make([]float64, 5)
	for i, slot := range x.slots {
		shares[slot] += 1.0 / 4000
		weights[slot] += x.weights[i]
	}
	require.InDeltaSlice(t, []float64{0.05, 0.1, 0.15, 0.2, 0.5}, shares, 0.005)
	require.InDeltaSlice(t, slices.Repeat([]float64{0.2}, 5), weights, 0.005)
}

func TestAReturnKeepsToItsOwnEpisodeAsTheBufferWraps(t *testing.T) {
	for _, capacity := range []int{1, 2, 3, 10} {
		b := &buffer{capacity: capacity, entries: make([]entry, 0, capacity)}
		// Two lanes take turns, and move n earns n and costs 1.
		previous := []int{none, none}
		for n := range 25 {
			previous[n%2] = b.add(entry{reward: float64(n), cost: 1, discount: 0.5}, nil, nil, nil, previous[n%2])
			for first := max(0, n-capacity+1); first <= n; first++ {
				want, wantDiscount := 0.0, 1.0
				for k := first; k <= min(n, first+4); k += 2 {
					want += wantDiscount * (float64(k) + 0.25)
					wantDiscount /= 2
				}
				reward, discount, _ := b.sum(first%capacity, 3, 0.25)
				require.Equal(t, []float64{want, wantDiscount}, []float64{reward, discount})
			}
		}
	}
}

func TestMovesAreDiscountedByTicksAndVoidOnesAreDropped(t *testing.T) {
	// Either way a move takes 3 ticks, so the time limit stops every third one.
	for sensing, repeats := range map[string]int{"interval": 0, "skip": 3} {
		task := build(t, "CartPole-v1", gym.Options{"sensing": sensing, "cost": 0.5, "max_ticks": 7, "max_interval": 3})
		s := settingsOf[*DQNSettings](t, DQN, task, gym.Options{"lanes": 1, "repeats": repeats, "discount": 0.5, "history": 0})
		p, err := s.layOut(task)
		require.NoError(t, err)
		c, err := newCollector(&agents.Run{Source: agents.Local(task)}, p, &s.Settings)
		require.NoError(t, err)
		for c.buffer.added < 4 {
			require.NoError(t, c.step(func(int) bool {
				c.choice[0] = 2 + 3*(c.buffer.added%2)
				return false
			}))
		}
		require.NoError(t, c.experience.Close())
		for slot, e := range c.buffer.entries {
			require.Equal(t, 0.125, e.discount, sensing)
			require.Equal(t, []int{1, none, 3, none}[slot], e.following, sensing)
			require.Positive(t, e.cost, sensing)
		}
	}
}

func requireGradient(t *testing.T, parameters, gradient []float32, loss func() float64) {
	const step = 2e-3
	for i, x := range parameters {
		parameters[i] = x + step
		above := loss()
		parameters[i] = x - step
		below := loss()
		parameters[i] = x
		require.InDelta(t, (above-below)/(2*step), gradient[i], 2e-3, "parameter %d", i)
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, sensing := range []string{"full", "skip", "noise", "interval"} {
		task := build(t, "Pendulum-v1", gym.Options{"sensing": sensing, "max_interval": 3})
		s := settingsOf[*SACSettings](t, SAC, task, gym.Options{"hidden": []int{5, 4}, "batch": 3, "history": 0, "temperature": 0.3, "critics": 2})
		p, err := s.layOut(task)
		require.NoError(t, err)
		p.parameters = p.newParameters()
		r, x, random := newSoft(s, p), newBatch(s.Batch, p), gym.Stream(2)
		for _, values := range [][]float32{p.parameters[0], r.critics[0].parameters, r.critics[1].parameters, x.before.Data, x.levels.Data} {
			scatter(values, 0.4, &random)
		}
		actorLoss := func() float64 {
			loss, _ := r.addActorGradient(x, new(random))
			return loss
		}
		actorLoss()
		requireGradient(t, p.parameters[0], slices.Clone(r.adam.Gradient), actorLoss)

		c, choices, targets := r.critics[0], []int{0, p.choices - 1, 0}, []float64{1, -1, 0.5}
		x.weights = []float64{0.2, 0.3, 0.5}
		c.addGradient(x, choices, targets)
		requireGradient(t, c.parameters, c.adam.Gradient, func() (loss float64) {
			c.evaluate(c.parameters, x.before, x.levels)
			for i, choice := range choices {
				loss += x.weights[i] * math.Pow(at(c.Output(), choice, i)-targets[i], 2) / 2
			}
			return loss
		})
	}
}

func TestNewUnitsLeaveValuesAsTheyWere(t *testing.T) {
	for _, network := range []nn.Network{{2, 4, 3}, {2, 4, 4}} {
		c, input, random := newCritic(network, make([]float32, network.Size()), 3, 1), newMatrix(2, 1), gym.Stream(3)
		for _, values := range [][]float32{c.parameters, c.target, input.Data} {
			scatter(values, 1, &random)
		}
		u := units{mean: 1, spread: 2}
		values := func() (all []float64) {
			for _, parameters := range [][]float32{c.parameters, c.target} {
				c.evaluate(parameters, input)
				for k := range 3 {
					all = append(all, u.value(at(c.Output(), k, 0)))
				}
			}
			return all
		}
		before, targets := values(), []float64{100, 300}
		u.standardise(targets, c)
		require.Greater(t, u.spread, 10.0)
		require.InDeltaSlice(t, before, values(), 1e-4)
		require.InDelta(t, 300, u.value(targets[1]), 1e-9)
	}
}
