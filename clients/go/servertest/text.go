package servertest

import (
	"encoding/json"
	"math"
	"slices"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/vec"
)

// textEnv resets and steps in the protocol's JSON form.
type textEnv struct {
	*client.Env
	conn *client.Conn
}

type object = map[string]any

func makeText(conn *client.Conn, id string, options gym.Options, batch gym.Batch) (gym.Env, error) {
	env, err := conn.Make(id, options, batch)
	return &textEnv{env, conn}, err
}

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
	request["env"] = e.ID()
	var reply map[string]json.RawMessage
	if err := e.conn.Call(request, &reply); err != nil {
		return err
	}
	spec := e.Spec()
	for name, rows := range map[string][]float32{"observation": dst.Observation, "final_observation": dst.Final} {
		var values []any
		if text, sent := reply[name]; sent {
			if err := json.Unmarshal(text, &values); err != nil {
				return err
			}
		}
		wire.ReadRows(rows, values, spec.Observation.Width())
	}
	if request["verb"] != "step" {
		return nil
	}
	for _, column := range spec.Columns() {
		decode := func(values any) error { return json.Unmarshal(reply[column.Name], values) }
		if err := column.Fill(dst, decode); err != nil {
			return err
		}
	}
	dst.Ended = len(vec.Either(nil, dst.Terminated, dst.Truncated))
	return nil
}
