package gymtest

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

// Maker makes batches of one task.
type Maker func(gym.Batch) (gym.Env, error)

// Modes lists the autoreset modes.
var Modes = []gym.Autoreset{gym.NextStep, gym.SameStep, gym.Disabled}

// Env checks that, in the given autoreset modes or else in all, each lane of maker's batches plays as one of
// reference's single environments does, that a snapshot carries it on, and that a refused call changes nothing.
// The two may be the same.
func Env(t *testing.T, maker, reference Maker, modes ...gym.Autoreset) {
	if len(modes) == 0 {
		modes = Modes
	}
	for _, mode := range modes {
		matchesSingles(t, maker, reference, gym.Batch{Lanes: 21, Autoreset: mode})
	}
}

// lane is one lane's part of a [gym.Result].
type lane struct {
	Observation, Final []float32
	// Columns has the bytes of its columns, one after another.
	Columns []byte
}

func laneOf(columns []gym.Column, r *gym.Result, i int) lane {
	width := len(r.Observation) / len(r.Reward)
	l := lane{Observation: slices.Clone(r.Observation[i*width:][:width])}
	if r.Final != nil && r.Done(i) {
		l.Final = slices.Clone(r.Final[i*width:][:width])
	}
	for _, column := range columns {
		l.Columns = append(l.Columns, column.Bytes(r)[column.Size(i):column.Size(i+1)]...)
	}
	return l
}

// single does by hand what autoreset does.
type single struct {
	gym.Env
	out     *gym.Result
	columns []gym.Column
	ended   bool
}

func (s *single) reset(t *testing.T, how gym.Reset) []float32 {
	require.NoError(t, s.Reset(how, s.out))
	s.ended = false
	return slices.Clone(s.out.Observation)
}

func (s *single) step(t *testing.T, action []float32, mode gym.Autoreset) lane {
	if s.ended {
		zeros := laneOf(s.columns, gym.NewResult(s.Spec()), 0)
		zeros.Observation = s.reset(t, gym.Reset{})
		return zeros
	}
	require.NoError(t, s.Step(action, s.out))
	l := laneOf(s.columns, s.out, 0)
	s.ended = s.out.Done(0)
	if s.ended && mode == gym.SameStep {
		l.Final = l.Observation
		l.Observation = s.reset(t, gym.Reset{})
	}
	return l
}

func open(t *testing.T, maker Maker, batch gym.Batch) (gym.Env, *gym.Result) {
	env, err := maker(batch)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, env.Close()) })
	return env, gym.NewResult(env.Spec())
}

func matchesSingles(t *testing.T, maker, reference Maker, batch gym.Batch) {
	const seed, steps, sampled = 1 << 40, 22, 10
	env, out := open(t, maker, batch)
	spec, random := env.Spec(), gym.Stream(batch.Lanes)
	width, actions := spec.Action.Width(), make([]float32, batch.Lanes*spec.Action.Width())
	observed := func(lane int) []float32 {
		return out.Observation[lane*spec.Observation.Width():][:spec.Observation.Width()]
	}

	spec.Action.Sample(actions, &random)
	requireCode(t, gym.NeedsReset, env.Step(actions, out))
	require.NoError(t, env.Reset(gym.Seeded(seed), out))
	singles := map[int]*single{}
	for k := range sampled + 1 {
		lane, s := k*(batch.Lanes-1)/sampled, new(single)
		s.Env, s.out = open(t, reference, gym.Batch{Autoreset: gym.Disabled})
		require.Equal(t, s.reset(t, gym.Seeded(seed+uint64(lane))), observed(lane), "first observation of lane %d", lane)
		s.columns = new(s.Spec()).Columns()
		singles[lane] = s
	}

	for step := range steps {
		spec.Action.Sample(actions, &random)
		if step%7 == 0 && !singles[batch.Lanes-1].ended {
			refusesBadInput(t, env, actions, out)
		}
		if step%10 == 4 {
			env = moved(t, env, maker, out)
		}
		require.NoError(t, env.Step(actions, out))
		mask, ended := make([]bool, batch.Lanes), 0
		for lane := range mask {
			mask[lane] = out.Done(lane)
			if mask[lane] {
				ended++
			}
		}
		require.Equal(t, ended, out.Ended)
		for lane, s := range singles {
			require.True(t, out.Stepped == nil || out.Stepped[lane] != s.ended)
			want := s.step(t, actions[lane*width:][:width], spec.Autoreset)
			require.Equal(t, want, laneOf(s.columns, out, lane), "%s, step %d, lane %d", spec.Autoreset, step, lane)
			require.True(t, spec.Observation.Contains(want.Observation), "%v is not in %s", want.Observation, spec.Observation)
			outcome := spec.Outcome(out, lane)
			require.False(t, math.IsNaN(outcome.Reward) || math.IsInf(outcome.Reward, 0) || outcome.Cost < 0, "reward or cost in %+v", outcome)
		}
		if spec.Autoreset == gym.Disabled && ended > 0 {
			requireCode(t, gym.NeedsReset, env.Step(actions, out))
			require.NoError(t, env.Reset(gym.Reset{Mask: mask}, out))
			for lane, s := range singles {
				if s.ended {
					s.reset(t, gym.Reset{})
				}
				require.Equal(t, s.out.Observation, observed(lane), "lane %d after a masked reset", lane)
			}
		}
	}
}

// moved carries an environment on in a new one, through a snapshot.
func moved(t *testing.T, env gym.Env, maker Maker, out *gym.Result) gym.Env {
	snapshot, err := env.Snapshot()
	require.NoError(t, err)
	next, restored := open(t, maker, env.Spec().Batch)
	requireCode(t, gym.BadSnapshot, next.Restore(snapshot[:len(snapshot)-1], restored))
	require.NoError(t, next.Restore(snapshot, restored))
	require.Equal(t, out.Observation, restored.Observation)
	return next
}

func refusesBadInput(t *testing.T, env gym.Env, actions []float32, out *gym.Result) {
	bad := slices.Clone(actions)
	bad[len(bad)-1] = float32(math.NaN())
	refusal := requireCode(t, gym.BadAction, env.Step(bad, out))
	require.Equal(t, env.Spec().Lanes-1, *refusal.Lane)
	requireCode(t, gym.BadAction, env.Step(actions[1:], out))
	requireCode(t, gym.BadReset, env.Reset(gym.Reset{Mask: []bool{true}}, out))
	requireCode(t, gym.BadReset, env.Reset(gym.Reset{Options: gym.Options{"no such option": 1}}, out))
}

func requireCode(t *testing.T, code gym.Code, err error) gym.Error {
	t.Helper()
	var refusal *gym.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, code, refusal.Code, err)
	return *refusal
}
