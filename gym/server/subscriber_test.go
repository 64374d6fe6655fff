package server

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

func TestAWatcherIsToldWhereItMayHaveMissedMoments(t *testing.T) {
	s := new(subscriber)
	film := func(ticks ...int64) (resumed []bool) {
		for _, tick := range ticks {
			s.add(gym.Moment{Tick: tick})
		}
		for _, m := range s.take() {
			resumed = append(resumed, m.Resumed)
		}
		return resumed
	}
	s.take()
	require.NotContains(t, film(0, 1, 2, 0), true)
	// It paused at that restart, so this tick 1 may be of a later episode.
	require.Equal(t, []bool{true, false}, film(1, 2))
	require.Equal(t, []bool{false}, film(3))
}
