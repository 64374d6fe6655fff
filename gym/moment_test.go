package gym_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

func TestFilmShowsEachTickOfADecision(t *testing.T) {
	p := play(t, "Counter", gym.Options{"sensing": "plan", "max_interval": 3, "cost": 8}, gym.Batch{Lanes: 2})
	var film []gym.Moment
	p.Film(1, func(_ int, m gym.Moment) { film = append(film, m) })
	p.step(2, 2, 0, 1, 0, 0, 0, 0)
	p.step(2, 1, 1, 1, 0, 0, 0, 0)
	p.step(0, 0, 0, 0, 0, 0, 0, 0)
	at := func(x float64) []float64 { return []float64{x} }
	none, look := []gym.Look{{}}, []gym.Look{{Accuracy: 1, Arrived: true}}
	require.Equal(t, []gym.Moment{
		{Tick: 1, State: at(1), Seen: at(0), Control: []float32{2}, Reward: 3, Looks: none, NextLook: 2},
		{Tick: 2, State: at(2), Seen: at(0), Control: []float32{0}, Reward: 1, Looks: none, NextLook: 1},
		{Tick: 3, State: at(3), Seen: at(3), Control: []float32{1}, Reward: 2, Paid: 8, Looks: look, Last: true},
		{Tick: 4, State: at(4), Seen: at(3), Control: []float32{1}, Reward: 2, Looks: none, NextLook: 2},
		{Tick: 5, State: at(5), Seen: at(3), Control: []float32{1}, Reward: 2, Looks: none, NextLook: 1, Last: true, Ended: true, Terminated: true},
		{State: at(0), Seen: at(0), Looks: look, Last: true},
	}, film)
}
