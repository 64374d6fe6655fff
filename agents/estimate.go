package agents

import (
	"encoding/json"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a mean and its 95% interval. One sample gives no interval: its ends are NaN, and null in JSON.
type Estimate struct{ Mean, Low, High float64 }

// Unknown stands for a measure that was not taken. It is null in JSON.
func Unknown() Estimate { return around(math.NaN(), 0) }

// Known is false for [Unknown].
func (e Estimate) Known() bool { return !math.IsNaN(e.Mean) }

func around(mean, half float64) Estimate { return Estimate{mean, mean - half, mean + half} }

// reach is how many standard errors a 95% interval spans each way, by Student's t.
func reach(samples int) float64 {
	if samples < 2 {
		return math.NaN()
	}
	return distuv.StudentsT{Sigma: 1, Nu: float64(samples - 1)}.Quantile(0.975)
}

// Summary is all that an estimate needs of some independent samples.
type Summary struct {
	Count int     `json:"count"`
	Mean  float64 `json:"mean"`
	// Squares sums the squared distances from the mean.
	Squares float64 `json:"squares"`
}

// Add takes in more samples, by Welford's method.
func (s *Summary) Add(samples []float64) {
	for _, x := range samples {
		s.Count++
		distance := x - s.Mean
		s.Mean += distance / float64(s.Count)
		s.Squares += distance * (x - s.Mean)
	}
}

// Estimate estimates the mean of what the samples were drawn from.
func (s Summary) Estimate() Estimate {
	n := float64(s.Count)
	return around(s.Mean, reach(s.Count)*math.Sqrt(s.Squares/(n-1)/n))
}

// EstimateOf estimates a mean from independent samples.
func EstimateOf(samples []float64) Estimate {
	var s Summary
	s.Add(samples)
	return s.Estimate()
}

// Subtract returns a - b for paired samples.
func Subtract(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// Difference estimates the mean of a - b over paired samples.
func Difference(a, b []float64) Estimate { return EstimateOf(Subtract(a, b)) }

// EstimateOver estimates what a new training seed would score on a new episode, from runs that all played
// the same episodes. Sharing them makes the runs agree, so the episodes' error is added to that of the seeds.
//
// This is a two-way analysis of variance. Each part has its own t (Banerjee 1961), which holds its level with few seeds.
func EstimateOver(runs [][]float64) Estimate {
	if len(runs) == 1 {
		return EstimateOf(runs[0])
	}
	seeds, episodes := float64(len(runs)), float64(len(runs[0]))
	byRun := make([]float64, len(runs))
	byEpisode := make([]float64, len(runs[0]))
	for i, run := range runs {
		byRun[i] = stat.Mean(run, nil)
		floats.AddScaled(byEpisode, 1/seeds, run)
	}
	// What belongs to neither the seed nor the episode is in both parts, and must count once.
	unexplained := 0.0
	for _, run := range runs {
		unexplained += stat.Variance(Subtract(run, byEpisode), nil) / (seeds - 1)
	}
	mean, ofSeeds := stat.MeanVariance(byRun, nil)
	ofEpisodes := max(0, stat.Variance(byEpisode, nil)-unexplained/seeds)
	return around(mean, math.Hypot(reach(len(byRun))*math.Sqrt(ofSeeds/seeds), reach(len(byEpisode))*math.Sqrt(ofEpisodes/episodes)))
}

// MarshalJSON implements json.Marshaler.
func (e Estimate) MarshalJSON() ([]byte, error) {
	if !e.Known() {
		return []byte("null"), nil
	}
	fields := struct {
		Mean float64  `json:"mean"`
		Low  *float64 `json:"low"`
		High *float64 `json:"high"`
	}{Mean: e.Mean}
	if !math.IsNaN(e.Low) {
		fields.Low, fields.High = &e.Low, &e.High
	}
	return json.Marshal(fields)
}

// String shows four digits, and more where the interval would otherwise seem to have no width.
func (e Estimate) String() string {
	if !e.Known() {
		return ""
	}
	size, half := math.Abs(e.Mean), e.High-e.Mean
	wide := half > 1e-9*size
	if wide {
		size = max(size, half)
	}
	if size == 0 {
		return "0"
	}
	exponent := int(math.Floor(math.Log10(size)))
	lastPlace := exponent - 3
	if wide {
		lastPlace = min(lastPlace, int(math.Floor(math.Log10(half))))
	}
	if exponent < -4 || exponent > 8 {
		if wide {
			return fmt.Sprintf("%.*e ± %.1e", exponent-lastPlace, e.Mean, half)
		}
		return fmt.Sprintf("%.3e", e.Mean)
	}
	decimals := max(1, -lastPlace)
	if wide {
		return fmt.Sprintf("%.*f ± %.*f", decimals, e.Mean, decimals, half)
	}
	return fmt.Sprintf("%.*f", decimals, e.Mean)
}
