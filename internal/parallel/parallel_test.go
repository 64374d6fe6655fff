package parallel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryJobRunsOnce(t *testing.T) {
	for _, workers := range []int{1, 2, 5} {
		runs := make([]int, 100)
		team := NewTeam(workers, func(_, job int) { runs[job]++ })
		team.Run(100)
		team.Run(100)
		require.Equal(t, slices.Repeat([]int{2}, 100), runs)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	team := NewTeam(3, func(_, job int) {
		if job == 7 {
			panic("job 7")
		}
	})
	require.PanicsWithValue(t, "job 7", func() { team.Run(50) })
	require.NotPanics(t, func() { team.Run(7) })
}
