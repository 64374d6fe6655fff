package reproduce

import (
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

// record plays episodes from seed 0.
func record(task *gym.Task, policy agents.Policy, count int) ([]episode, error) {
	env, err := task.New(gym.Batch{Lanes: count})
	if err != nil {
		return nil, err
	}
	episodes := make([]episode, count)
	before := make([]gym.Moment, count)
	env.Film(count, func(lane int, m gym.Moment) {
		if m.Tick > 0 {
			seen, truth := before[lane].Seen, before[lane].State
			episodes[lane] = append(episodes[lane], tick{
				seenAngle: wrapped(seen[0]), seenSpeed: seen[1], angle: wrapped(truth[0]),
				beta: 1 - m.Looks[0].Accuracy, reward: m.Reward,
			})
		}
		before[lane] = m
	})
	out := gym.NewResult(env.Spec())
	act := policy(agents.Streams(0, count))
	actions := make([]float32, count*task.Sight.Action.Width())
	err = env.Reset(gym.Seeded(0), out)
	for t := 0; t < task.Rules.MaxTicks && err == nil; t++ {
		act(actions, out.Observation)
		err = env.Step(actions, out)
	}
	return episodes, err
}

func wrapped(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }
