package reproduce

import (
	"cmp"
	"math"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// tick is one tick of a pendulum's episode.
type tick struct {
	// The angle and speed that the agent saw before it chose, and the true angle then.
	seenAngle, seenSpeed, angle float64
	// beta is the noise that it chose: under skip, 0 for a look and 1 for a miss.
	beta, reward float64
}

type episode []tick

const (
	// uprightAngle is how near the top, in radians, counts as upright.
	uprightAngle = 0.3
	// uprightTicks is how long an episode must end upright. A pendulum that only swings through the top is gone sooner.
	uprightTicks = 50
)

// upright returns the tick from which the pendulum stays up, and false if it does not.
func (e episode) upright() (from int, balanced bool) {
	from = len(e)
	for from > 0 && math.Abs(e[from-1].angle) < uprightAngle {
		from--
	}
	if len(e)-from < uprightTicks {
		return 0, false
	}
	return from, true
}

func (e episode) taskReturn() (sum float64) {
	for _, t := range e {
		sum += t.reward
	}
	return sum
}

// looks counts a noisy look by its accuracy.
func (e episode) looks() (sum float64) {
	for _, t := range e {
		sum += 1 - t.beta
	}
	return sum
}

// record plays episodes from seed 0. A twin of the task that sees everything is given the same torques, to show the truth.
func record(task, twin *gym.Task, policy agents.Policy, count int) ([]episode, error) {
	batch := gym.Batch{Lanes: count}
	env, err := task.New(batch)
	shadow, shadowErr := twin.New(batch)
	if err := cmp.Or(err, shadowErr); err != nil {
		return nil, err
	}
	spec := env.Spec()
	out := gym.NewResult(spec)
	truth := gym.NewResult(shadow.Spec())
	act := policy(agents.Streams(0, count))
	actions := make([]float32, count*spec.Action.Width())
	torques := make([]float32, count)
	episodes := make([]episode, count)
	angle := func(row []float32) float64 { return math.Atan2(float64(row[1]), float64(row[0])) }
	err = cmp.Or(env.Reset(gym.Seeded(0), out), shadow.Reset(gym.Seeded(0), truth))
	for t := 0; t < spec.Rules.MaxTicks && err == nil; t++ {
		act(actions, out.Observation)
		for lane := range episodes {
			seen := out.Observation[lane*spec.Observation.Width():]
			torques[lane] = actions[lane*spec.Action.Width()]
			episodes[lane] = append(episodes[lane], tick{seenAngle: angle(seen), seenSpeed: float64(seen[2]), angle: angle(truth.Observation[3*lane:])})
		}
		err = cmp.Or(env.Step(actions, out), shadow.Step(torques, truth))
		for lane, e := range episodes {
			e[t].reward = truth.Reward[lane]
			if spec.Priced {
				e[t].beta = 1 - out.Cost[lane]/spec.Rules.Cost
			}
		}
	}
	return episodes, err
}
