package agents

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEstimates(t *testing.T) {
	e := EstimateOf([]float64{1, 2, 3, 4, 5})
	require.InDelta(t, 3+2.7764*0.70711, e.High, 1e-4, "Student's t with 4 degrees of freedom")
	require.Equal(t, "3.000 ± 1.963", e.String())
	alone, err := json.Marshal(EstimateOf([]float64{2}))
	require.NoError(t, err)
	require.JSONEq(t, `{"mean": 2, "low": null, "high": null}`, string(alone))
}

func TestAnIntervalShowsItsWidthAtAnyScale(t *testing.T) {
	for want, e := range map[string]Estimate{
		"-161.9 ± 3.7": around(-161.92, 3.71), "0.9375 ± 0.0021": around(0.9375, 0.0021), "199.000 ± 0.002": around(199, 0.002),
		"0.002500 ± 0.000300": around(0.0025, 0.0003), "3.000e-09 ± 2.0e-10": around(3e-9, 2e-10), "-1.250e+20 ± 3.0e+18": around(-1.25e20, 3e18),
		"200.0": around(200, 0), "0": around(0, 0), "0.000 ± 1.500": around(0, 1.5),
	} {
		require.Equal(t, want, e.String())
	}
}

func TestIntervalsOverSeedsAndEpisodesCoverTheTruth(t *testing.T) {
	const sweeps, episodes = 1000, 50
	random := rand.New(rand.NewPCG(1, 2))
	// The deviations that the seed, the episode, and the two together bring.
	for _, deviations := range [][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0.2, 1, 0.1}, {0.1, 1, 3}} {
		for _, seeds := range []int{2, 3, 10} {
			covered := 0
			for range sweeps {
				runs := make([][]float64, seeds)
				var luck [episodes]float64
				for i := range luck {
					luck[i] = deviations[1] * random.NormFloat64()
				}
				for i := range runs {
					skill := deviations[0] * random.NormFloat64()
					for _, x := range luck {
						runs[i] = append(runs[i], skill+x+deviations[2]*random.NormFloat64())
					}
				}
				if e := EstimateOver(runs); e.Low <= 0 && 0 <= e.High {
					covered++
				}
			}
			require.GreaterOrEqual(t, covered, 930, "%v with %d seeds", deviations, seeds)
			if seeds == 10 {
				require.Less(t, covered, 985, "%v: it is no wider than it need be", deviations)
			}
		}
	}
}
