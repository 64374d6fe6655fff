package rng_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/internal/rng"
)

// From NumPy 2.4: default_rng(seed) gives random_raw(3) and then uniform(-3, 5).
// The stream is the last of SeedSequence(seed).generate_state(5, uint64).
func TestSeedsGiveNumPysDraws(t *testing.T) {
	for _, c := range []struct {
		seed    string
		raw     [3]uint64
		uniform float64
		stream  rng.Stream
	}{
		{"0", [3]uint64{11749869230777074271, 4976686463289251617, 755828109848996024}, -2.8677789157717672, 648184599915300350},
		{"42", [3]uint64{14276969152011380360, 8095878257575067585, 15838336090824644132}, 2.5789442324749112, 9322072366630622563},
		{"4294967296", [3]uint64{16412783775159424549, 10277383025879800780, 14774146505460541886}, 4.652110539802709, 15297068604962174427},
		{"18446744073709551617", [3]uint64{12770225960447442859, 4119967340712116816, 14934858733326636372}, -1.4826242445680489, 6587349730785895902},
		{
			"100000000000000000000000000000000000000000000000000",
			[3]uint64{2875939260620903935, 3349394975125790849, 14196806839490866064}, -0.7616160258814224, 12944769932440000522,
		},
	} {
		seed, ok := new(big.Int).SetString(c.seed, 10)
		require.True(t, ok)
		generator, stream := rng.Seed(seed)
		assert.Equal(t, c.raw, [3]uint64{generator.Uint64(), generator.Uint64(), generator.Uint64()}, c.seed)
		assert.Equal(t, c.uniform, generator.Uniform(-3, 5), c.seed)
		assert.Equal(t, c.stream, stream, c.seed)
	}
}

const draws = 100_000

// fourErrors is four standard errors of a mean of so many draws, each of variance 1.
var fourErrors = 4 / math.Sqrt(draws)

func sample(draw func() float64) []float64 {
	values := make([]float64, draws)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func TestDrawsHaveTheirDistributionsMoments(t *testing.T) {
	stream := rng.Stream(1)
	for _, c := range []struct {
		name                     string
		draw                     func() float64
		low, high                float64
		mean, variance, kurtosis float64
	}{
		{"Float64", stream.Float64, 0, 1, 0.5, 1.0 / 12, -1.2},
		{"Signed", stream.Signed, -1, 1, 0, 1.0 / 3, -1.2},
		{"Normal", stream.Normal, -7, 7, 0, 1, 0},
	} {
		values := sample(c.draw)
		assert.GreaterOrEqual(t, slices.Min(values), c.low, c.name)
		assert.Less(t, slices.Max(values), c.high, c.name)
		assert.InDelta(t, c.mean, stat.Mean(values, nil), fourErrors*math.Sqrt(c.variance), c.name)
		assert.InEpsilon(t, c.variance, stat.Variance(values, nil), fourErrors*math.Sqrt(2), c.name)
		assert.InDelta(t, c.kurtosis, stat.ExKurtosis(values, nil), fourErrors*math.Sqrt(24), c.name)
		assert.InDelta(t, 0, stat.Correlation(values[1:], values[:draws-1], nil), fourErrors, c.name)
	}
}

func TestBelowDrawsEachValueEquallyOften(t *testing.T) {
	stream := rng.Stream(2)
	for _, n := range []int{1, 2, 7, 16} {
		shares := make([]float64, n)
		for range draws {
			shares[stream.Below(n)] += 1.0 / draws
		}
		chance := 1 / float64(n)
		assert.InDeltaSlice(t, slices.Repeat([]float64{chance}, n), shares, fourErrors*math.Sqrt(chance), "below %d", n)
	}
}

func TestASplitStreamIsUnrelatedToItsParent(t *testing.T) {
	parent := rng.Stream(3)
	child := parent.Split()
	assert.InDelta(t, 0, stat.Correlation(sample(parent.Float64), sample(child.Float64), nil), fourErrors)
}
