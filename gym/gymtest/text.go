package gymtest

import (
	"math"
	"slices"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/vec"
)

// textEnv drives the protocol's JSON form.
type textEnv struct {
	conn *client.Conn
	made wire.Made
}

type object = map[string]any

func makeText(conn *client.Conn, id string, options gym.Options, batch gym.Batch) (gym.Env, error) {
	e := &textEnv{conn: conn}
	request := object{"verb": "make", "task": id, "options": options, "lanes": batch.Lanes, "autoreset": batch.Autoreset}
	return e, conn.Call(request, &e.made)
}

func (e *textEnv) Spec() gym.Spec { return e.made.Spec }

func (e *textEnv) Close() error { return e.conn.Call(object{"verb": "close", "env": e.made.Env}, nil) }

func (e *textEnv) Reset(how gym.Reset, dst *gym.Result) error {
	return e.call(object{"verb": "reset", "seed": how.Seed, "mask": how.Mask, "options": how.Options}, dst)
}

func (e *textEnv) Step(actions []float32, dst *gym.Result) error {
	numbers := make([]any, len(actions))
	for i, x := range actions {
		if !math.IsNaN(float64(x)) {
			numbers[i] = x
		}
	}
	if space := e.Spec().Action; space.Kind != gym.Discrete {
		return e.call(object{"verb": "step", "actions": slices.Collect(slices.Chunk(numbers, space.Width()))}, dst)
	}
	return e.call(object{"verb": "step", "actions": numbers}, dst)
}

func (e *textEnv) call(request object, dst *gym.Result) error {
	request["env"] = e.made.Env
	reply := struct {
		*gym.Result
		Observation []any      `json:"observation"`
		Final       []any      `json:"final_observation"`
		TaskReward  *[]float64 `json:"task_reward"`
	}{Result: dst, TaskReward: &dst.TaskReward}
	if err := e.conn.Call(request, &reply); err != nil {
		return err
	}
	width := e.Spec().Observation.Width()
	readRows(dst.Observation, reply.Observation, width)
	readRows(dst.Final, reply.Final, width)
	dst.Ended = len(vec.Either(nil, dst.Terminated, dst.Truncated))
	return nil
}

func readRows(dst []float32, rows []any, width int) {
	for lane, row := range rows {
		switch row := row.(type) {
		case float64:
			dst[lane] = float32(row)
		case []any:
			readRows(dst[lane*width:], row, 1)
		}
	}
}
