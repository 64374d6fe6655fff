package footprint

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type node struct {
	next    *node
	columns [][]float64
}

func TestWindowsAndCyclesCountOnce(t *testing.T) {
	values := make([]float64, 100_000)
	first := &node{columns: [][]float64{values, values[10:], values[:5:5]}}
	first.next = &node{first, [][]float64{make([]float64, 50_000)}}
	require.InDelta(t, 1_200_000, Of(first), 300)
	require.InDelta(t, 800_000, Of(first, first.next), 300)
	require.InDelta(t, 8e9, Scaled(1e9, 100, func(n int) any { return &node{columns: [][]float64{make([]float64, n)}} }), 300)
}

func TestJSONBoundsWhatIsWritten(t *testing.T) {
	name := strings.Repeat("long", 250)
	type inner struct{ Values []float64 }
	for _, value := range []any{
		[]any{name, name, name}, strings.Repeat("<\x1b\u2028😀\xff", 100), make([]byte, 1000),
		map[string]any{"rows": [][]float32{{-1.2345678e-20, -0.0000012345678}}, "none": nil},
		struct {
			*inner
			Hidden string `json:"-"`
		}{&inner{[]float64{-1.2345678901234567e-200, -0.0000012345678901234567}}, name},
	} {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		require.GreaterOrEqual(t, JSON(value), len(text), "%.50s", text)
		require.Less(t, JSON(value), 2*len(text), "%.50s", text)
	}
}
