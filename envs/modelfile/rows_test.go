package modelfile

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// withRow returns models that have the given probabilities as a row, as their start, and in a toy-text table.
func withRow(row string) []string {
	entries := strings.Split(row, ", ")
	var outcomes, others []string
	for next, p := range entries {
		outcomes = append(outcomes, fmt.Sprintf("[%s, %d, 0, false]", p, next))
		others = append(others, "[[[1, 0, 0, false]]]")
	}
	others[0] = "[[" + strings.Join(outcomes, ", ") + "]]"
	return []string{
		fmt.Sprintf(`{"states": %d, "actions": {"go": {"transitions": {"0": [%s]}}}}`, len(entries), row),
		fmt.Sprintf(`{states: %d, start: [%s], actions: {go: }}`, len(entries), row),
		"[" + strings.Join(others, ", ") + "]",
	}
}

func TestRowsThatRoundingExplainsAreRescaled(t *testing.T) {
	for row, first := range map[string]float64{
		"0.333, 0.333, 0.333":       1.0 / 3,
		"0.33, 0.33, 0.33, 0":       1.0 / 3,
		"0.33, 0.33, 0.33, 0.00000": 1.0 / 3,
		"3.33e-1, 333E-3, .333":     1.0 / 3,
		"0.13, 0.88":                13.0 / 101,
		"1/3, 1/3, 1/3":             1.0 / 3,
		"1/3, 0.67":                 1 / 3.01,
		"0.9999995, 0":              1,
		"0.3333333432674408, 0.3333333432674408, 0.3333333432674408":    1.0 / 3,
		"0.3330000042915344, 0.3330000042915344, 0.3330000042915344":    1.0 / 3,
		"0.9, 0.1, -2.7755575615628914e-17":                             0.9,
		"0.9, 0.1, -2.8e-17":                                            0.9,
		"0.699999988079071, 0.30000001192092896, -5.960464477539063e-8": 0.7,
	} {
		for i, text := range withRow(row) {
			model, err := Parse([]byte(text), unbounded)
			require.NoError(t, err, text)
			got := model.Outcomes(0, 0)[0].Probability
			if i == 1 {
				got = model.Starts[0]
			}
			require.InDelta(t, first, got, 1e-7, text)
			require.GreaterOrEqual(t, floats.Min(model.Starts), 0.0)
		}
	}
}

func TestOtherRowsAreRefused(t *testing.T) {
	for row, cause := range map[string]string{
		"0.996":                  "sum to 0.996, not 1: 0.004 is missing, and rounding explains at most 0.0005",
		"0.99, 0, 0.0, 0.00":     "0.01 is missing, and rounding explains at most 0.005",
		"9.96e-1":                "0.004 is missing",
		"0.9, 0.095":             "0.005 is missing, and rounding explains at most 0.001",
		"0.500, 0.49":            "0.01 is missing",
		"0.3, 0.3, 0.3":          "0.1 is missing, and rounding explains at most 0.01",
		"1, 0.001":               "sum to 1.001, not 1: 0.001 is too much",
		"1/2, 99/200":            "0.005 is missing, and rounding explains at most 1e-06",
		"0.9959999918937683":     "0.004 is missing",
		"0.5, 0.499991234567891": "8.765e-06 is missing",
		"0, 0":                   "1 is missing",
		"1.001, -0.001":          "-0.001 is negative",
		"1, -1e-9":               "-1e-09 is negative",
	} {
		for _, text := range withRow(row) {
			_, err := Parse([]byte(text), unbounded)
			require.ErrorContains(t, err, cause, text)
		}
	}
}

func TestARowOpensHoweverItIsRoundedUnlessAnEntryIsLost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parse := func(row []float64) error {
		text, err := json.Marshal(row)
		require.NoError(t, err)
		_, err = Parse([]byte(withRow(strings.ReplaceAll(strings.Trim(string(text), "[]"), ",", ", "))[0]), unbounded)
		return err
	}
	for range 300 {
		row := make([]float64, 2+random.IntN(10))
		for i := range row {
			row[i] = 1 + random.Float64()
		}
		floats.Scale(1/floats.Sum(row), row)
		scale := math.Pow10(3 + random.IntN(14))
		inFloat32 := random.IntN(2) == 0
		for i := range row {
			row[i] = math.Round(row[i]*scale) / scale
			if inFloat32 {
				row[i] = float64(float32(row[i]))
			}
		}
		require.NoError(t, parse(row), row)
		row[0] -= 0.008
		require.ErrorContains(t, parse(row), "is missing", row)
	}
}

func TestAPercentageIsItsDecimal(t *testing.T) {
	for percentages, decimals := range map[string]string{
		`"90%", "10 %"`:             "0.90, 0.10",
		`"33.3%", "33.3%", "33.3%"`: "0.333, 0.333, 0.333",
		`"33%", "33%", 0.33`:        "0.33, 0.33, 0.33",
		`"0.7%", "99.3%", "0%"`:     "0.007, 0.993, 0",
		`"5e1%", "100/2%"`:          "0.5, 0.5",
		`"99.6%"`:                   "0.996",
		`"90%", "9.5%"`:             "0.90, 0.095",
		`"110%", "-10%"`:            "1.1, -0.1",
	} {
		for i, text := range withRow(percentages) {
			want, wantErr := Parse([]byte(withRow(decimals)[i]), unbounded)
			got, err := Parse([]byte(text), unbounded)
			require.Equal(t, wantErr, err, text)
			require.Equal(t, want, got, text)
		}
	}
}
