package agents

import (
	"encoding/json"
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
