package roster_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/internal/interrupt/interrupttest"
)

func find(t *testing.T, name string) agents.Agent {
	agent, err := roster.All().Find(name)
	require.NoError(t, err)
	return agent
}

func newCheckpoint(t *testing.T) *agents.Checkpoint {
	return &agents.Checkpoint{Path: filepath.Join(t.TempDir(), "checkpoint"), Resume: true, Warn: func(err error) { t.Error(err) }}
}

type lesson struct {
	id               string
	options, changes gym.Options
	// asks is how many pieces of work come between interrupts, at most.
	asks int
}

// The networks' batches have several chunks in a step, in a minibatch and in an update.
var (
	smallNetwork = gym.Options{"steps": 780, "batch": 260, "lanes": 130, "hidden": []int{4}, "epochs": 2, "minibatch": 200, "horizon": 3}
	// The buffer wraps, and a step has several updates.
	smallBuffer = gym.Options{"steps": 90, "lanes": 3, "warm_up": 9, "buffer": 20, "batch": 4, "replays": 3, "hidden": []int{4}, "horizon": 3}
	lake        = gym.Options{"sensing": "skip", "cost": 0.05, "semi_slippery": true}
	lessons     = map[string]lesson{
		"ppo":        {"PendulumNoise-v0", gym.Options{"max_ticks": 5}, smallNetwork, 3},
		"trpo":       {"PendulumSkip-v0", gym.Options{"max_ticks": 5}, gym.Merge(smallNetwork, gym.Options{"cg_iterations": 3, "max_kl": 20}), 3},
		"dqn":        {"CartPole-v1", gym.Options{"sensing": "skip", "cost": 0.1, "max_ticks": 7}, gym.Merge(smallBuffer, gym.Options{"preset": "dmsoa"}), 5},
		"sac":        {"PendulumSkip-v0", gym.Options{"max_ticks": 5}, smallBuffer, 5},
		"qlearn":     {"ChainInterval-v0", gym.Options{"max_interval": 4}, gym.Options{"steps": 2000, "lanes": 8}, 20},
		"gaussian-q": {"ChainInterval-v0", nil, gym.Options{"steps": 2000, "lanes": 8}, 20},
		"model":      {"FrozenLake-v1", gym.Merge(lake, gym.Options{"discount": 0.8}), gym.Options{"steps": 2000, "lanes": 8, "budget": 0.01}, 20},
		"amrl-q":     {"FrozenLake-v1", lake, gym.Options{"episodes": 100}, 60},
		"dyna-atmq":  {"FrozenLake-v1", lake, gym.Options{"episodes": 100, "visits": 2}, 60},
	}
)

func TestEveryLearnerResumesToTheSameBits(t *testing.T) {
	conn := servertest.Dial(t, servertest.Serve(t, server.Config{Catalog: envs.Catalog()}))
	for _, agent := range roster.All() {
		if !agent.Learns {
			continue
		}
		t.Run(agent.Name, func(t *testing.T) {
			require.Contains(t, lessons, agent.Name)
			l := lessons[agent.Name]
			task := build(t, l.id, l.options)
			want := train(t, agent.Name, task, 7, l.changes)
			served := agents.Source{Task: task, Open: func(batch gym.Batch) (gym.Env, error) { return conn.Make(task.ID, task.Options(), batch) }}
			// It changes places at every interrupt.
			sources := []agents.Source{agents.Local(task), served}
			run := agents.Run{Seed: 7, Checkpoint: newCheckpoint(t)}
			for sitting := range 1000 {
				// These are spent on starting.
				const first = 6
				run.Source = sources[sitting%2]
				got, err := agent.Train(interrupttest.Fuse(t, first+sitting%l.asks), run, l.changes)
				if got == nil {
					require.ErrorIs(t, err, context.Canceled)
					continue
				}
				require.NoError(t, err)
				if !got.Unfinished {
					require.Greater(t, sitting, 10)
					require.Equal(t, encode(t, want), encode(t, got))
					return
				}
			}
			t.Fatal("it makes no progress")
		})
	}
}

func encode(t *testing.T, trained *agents.Trained) []byte {
	content, err := trained.Encode()
	require.NoError(t, err)
	return content
}

func TestCheckpointsOnTheWayChangeNothing(t *testing.T) {
	for name, l := range lessons {
		task := build(t, l.id, l.options)
		checkpoint := newCheckpoint(t)
		checkpoint.Period = 100 * time.Microsecond
		// The pause lets the timer fire, however busy the machine is.
		awaitOne := func(agents.Progress, func() agents.Tensors) {
			if !checkpoint.Exists() {
				time.Sleep(20 * time.Millisecond)
			}
		}
		run := agents.Run{Source: agents.Local(task), Checkpoint: checkpoint, Observer: awaitOne}
		want := encode(t, train(t, name, task, 0, l.changes))
		// The second run carries on from the last of the first's checkpoints, as after a kill.
		for range 2 {
			got, err := find(t, name).Train(t.Context(), run, l.changes)
			require.NoError(t, err)
			require.Equal(t, want, encode(t, got), name)
			require.True(t, checkpoint.Exists(), name)
		}
	}
}

// A learner that keeps other parts needs a new format version, and a new file here.
func TestCheckpointsOfThisVersionStillResume(t *testing.T) {
	for name, l := range lessons {
		task := build(t, l.id, l.options)
		checkpoint := newCheckpoint(t)
		content, err := os.ReadFile("testdata/version1-" + name + ".checkpoint")
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(checkpoint.Path, content, 0o666))
		trained, err := find(t, name).Train(t.Context(), agents.Run{Source: agents.Local(task), Checkpoint: checkpoint}, l.changes)
		require.NoError(t, err, name)
		require.Len(t, play(t, trained, task, 2).Return, 2, name)
	}
}

func TestAnotherRunsCheckpointIsRefusedAndKept(t *testing.T) {
	task := build(t, "ChainInterval-v0", nil)
	qlearn, checkpoint := find(t, "qlearn"), newCheckpoint(t)
	_, err := qlearn.Train(interrupttest.Fuse(t, 20), agents.Run{Source: agents.Local(task), Checkpoint: checkpoint}, nil)
	require.NoError(t, err)
	content, err := os.ReadFile(checkpoint.Path)
	require.NoError(t, err)
	flipped := bytes.Clone(content)
	flipped[len(flipped)/2] ^= 1
	revised := qlearn
	revised.Revision = "9.0.0"

	type attempt struct {
		agent   agents.Agent
		task    *gym.Task
		seed    uint64
		changes gym.Options
		content []byte
	}
	for cause, a := range map[string]attempt{
		`its task is "ChainInterval-v0", not Chain-v0`: {qlearn, build(t, "Chain-v0", nil), 0, nil, content},
		"its task has another cost":                    {qlearn, build(t, task.ID, gym.Options{"cost": 2}), 0, nil, content},
		`its agent is "qlearn", not optimal`:           {find(t, "optimal"), task, 0, nil, content},
		"learnt differently":                           {revised, task, 0, nil, content},
		"its seed is 0, not 1":                         {qlearn, task, 1, nil, content},
		"another setting of epsilon":                   {qlearn, task, 0, gym.Options{"epsilon": 0.2}, content},
		"it is damaged":                                {qlearn, task, 0, nil, flipped},
		"does not match its checksum":                  {qlearn, task, 0, nil, content[:len(content)-100]},
		"not a peekgym checkpoint":                     {qlearn, task, 0, nil, []byte{}},
		"format version 2":                             {qlearn, task, 0, nil, bytes.Replace(content, []byte("checkpoint 1"), []byte("checkpoint 2"), 1)},
	} {
		require.NoError(t, os.WriteFile(checkpoint.Path, a.content, 0o666))
		_, err := a.agent.Train(t.Context(), agents.Run{Source: agents.Local(a.task), Seed: a.seed, Checkpoint: checkpoint}, a.changes)
		require.ErrorContains(t, err, cause)
		after, err := os.ReadFile(checkpoint.Path)
		require.NoError(t, err)
		require.Equal(t, a.content, after)
	}
}

func TestARunOutlivesACheckpointThatCannotBeWritten(t *testing.T) {
	task := build(t, "ChainInterval-v0", nil)
	checkpoint := newCheckpoint(t)
	checkpoint.Period = time.Millisecond
	var warning error
	checkpoint.Warn = func(err error) { warning = err }
	loseFolder := func(agents.Progress, func() agents.Tensors) {
		if warning == nil {
			require.NoError(t, os.RemoveAll(filepath.Dir(checkpoint.Path)))
			time.Sleep(20 * time.Millisecond)
		}
	}
	run := agents.Run{Source: agents.Local(task), Checkpoint: checkpoint, Observer: loseFolder}
	trained, err := find(t, "qlearn").Train(t.Context(), run, gym.Options{"steps": 6400})
	require.NoError(t, err)
	require.Equal(t, 6400, trained.Steps)
	require.ErrorContains(t, warning, "no checkpoint was written: cannot write")
}
