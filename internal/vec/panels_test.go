package vec

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPanelsFindEachLanesBestColumn(t *testing.T) {
	const rows = 6
	picks, weights := []int32{4, 0, 2}, []float32{0.5, 2, 1.25}
	for _, columns := range []int{0, 1, 63, 64, 65, 300} {
		values := normals[float32](rows*columns, 1)
		panels := NewPanels(rows)
		wantSums, wantRatios := noLeaders, noLeaders
		for range columns {
			column := panels.Append()
			own := values[column*rows:][:rows]
			for row := range own {
				own[row] = float32(math.Abs(float64(own[row])))
				panels.Set(row, column, own[row])
			}
			var sum, greatest float32
			for k, pick := range picks {
				sum += float32(weights[k] * own[pick])
				greatest = max(greatest, weights[k]*own[pick])
			}
			for want, score := range map[*Leaders]float32{&wantSums: sum, &wantRatios: own[rows-1] / greatest} {
				if lane := column % PanelWidth; score > want.Scores[lane] {
					want.Scores[lane], want.panels[lane] = score, int32(column/PanelWidth)
					require.Equal(t, column, want.Column(lane))
				}
			}
		}
		everyKernel(func() {
			var got Leaders
			panels.LeadSums(&got, picks, weights)
			require.Equal(t, wantSums, got)
			panels.LeadRatios(&got, picks, weights)
			require.Equal(t, wantRatios, got)
		})
	}
}
