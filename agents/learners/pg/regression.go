package pg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/neural"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/footprint"
	"github.com/peekgym/peekgym/internal/nn"
)

const (
	// keptTicks bounds the examples, and leastTicks are needed to find their scales.
	keptTicks, leastTicks = 1 << 16, 200
	// fitChunks is the steps of Adam in each fit.
	fitChunks = 48
	fitRate   = 5e-3
)

// regression is transitions of a continuous state: a small network that gives its change in a tick.
type regression struct {
	width      int
	network    nn.Network
	parameters []float32
	// An example is the state, the control, and the change. The network sees (x - shift) * scale of each.
	shift, scale []float32
	// Estimates are kept between the least and the greatest state that was seen, so that none runs away.
	low, high []float32

	examples []float32
	adam     *nn.Adam
	random   gym.Stream
	pass     *nn.Pass
}

func newRegression(width int, control gym.Space) *regression {
	inputs := width + control.Width()
	hidden := min(max(32, 4*width), 128)
	r := &regression{width: width, network: nn.Network{inputs, hidden, hidden, width}, low: make([]float32, width), high: make([]float32, width)}
	r.parameters, r.adam, r.pass = make([]float32, r.network.Size()), nn.NewAdam(r.network.Size()), r.network.NewPass(chunk)
	return r
}

// length is that of an example.
func (r *regression) length() int { return r.network[0] + r.width }

func (r *regression) record(before, control, after []float32) {
	if after == nil {
		return
	}
	count := len(r.examples) / r.length()
	if count == 0 {
		r.examples = make([]float32, 0, keptTicks*r.length())
		copy(r.low, after)
		copy(r.high, after)
	}
	slot := count
	if count == keptTicks {
		slot = r.random.Below(count)
	} else {
		r.examples = append(r.examples, make([]float32, r.length())...)
	}
	example := r.examples[slot*r.length():][:r.length()]
	copy(example, before)
	copy(example[r.width:], control)
	for i, x := range after {
		example[r.network[0]+i] = x - before[i]
		r.low[i], r.high[i] = min(r.low[i], x), max(r.high[i], x)
	}
}

func (r *regression) calibrate() {
	column := make([]float64, len(r.examples)/r.length())
	for i := range r.length() {
		for k := range column {
			column[k] = float64(r.examples[k*r.length()+i])
		}
		mean, deviation := stat.MeanStdDev(column, nil)
		if deviation < 1e-6 {
			deviation = 1
		}
		r.shift, r.scale = append(r.shift, float32(mean)), append(r.scale, float32(1/deviation))
	}
	r.network.Initialise(r.parameters, 0.1, &r.random)
}

func (r *regression) fit(pace float64) {
	count := len(r.examples) / r.length()
	if count < leastTicks {
		return
	}
	if len(r.shift) == 0 {
		r.calibrate()
	}
	input, output, slope := r.pass.Input(), r.pass.Output(), r.pass.Slope()
	for range fitChunks {
		for k := range chunk {
			for i, x := range r.examples[r.random.Below(count)*r.length():][:r.length()] {
				x = (x - r.shift[i]) * r.scale[i]
				if i < input.Rows {
					input.Row(i)[k] = x
				} else {
					slope.Row(i - input.Rows)[k] = x
				}
			}
		}
		r.pass.Forward(r.parameters)
		for i, target := range slope.Data {
			// Huber's loss, since a bounce or a limit makes outliers.
			slope.Data[i] = min(max(output.Data[i]-target, -1), 1) / chunk
		}
		r.pass.Backward(r.adam.Gradient, r.parameters)
		r.adam.Descend(r.parameters, fitRate*pace*pace, math.Inf(1))
	}
}

func (r *regression) forecaster(lanes int) func(estimates, controls [][]float32) {
	pass := r.network.NewPass(min(lanes, chunk))
	input, output := pass.Input(), pass.Output()
	return func(estimates, controls [][]float32) {
		// Until it has learnt anything, the estimate stands still, as the sample would.
		for first := 0; first < lanes && len(r.shift) > 0; first += chunk {
			some := estimates[first:min(first+chunk, lanes)]
			for k, estimate := range some {
				for i, x := range estimate {
					input.Row(i)[k] = (x - r.shift[i]) * r.scale[i]
				}
				for i, x := range controls[first+k] {
					input.Row(r.width + i)[k] = (x - r.shift[r.width+i]) * r.scale[r.width+i]
				}
			}
			pass.Forward(r.parameters)
			for k, estimate := range some {
				for i := range estimate {
					change := output.Row(i)[k]/r.scale[input.Rows+i] + r.shift[input.Rows+i]
					estimate[i] = min(max(estimate[i]+change, r.low[i]), r.high[i])
				}
			}
		}
	}
}

// correct is Kalman's rule, for a sample whose variance at beta 1 is taken to be that of many ticks' prediction.
func (r *regression) correct(estimate, sample []float32, beta, doubt float32) float32 {
	const roughestTicks = 200
	gain := doubt / (doubt + roughestTicks*beta*beta)
	for i, x := range sample {
		if len(r.shift) == 0 {
			estimate[i] = x
		} else {
			estimate[i] += gain * (x - estimate[i])
		}
	}
	return 1 - gain
}

func (r *regression) footprint() int {
	return footprint.Of(r) + 4*keptTicks*r.length() + r.network.PassFootprint(chunk)
}

func (r *regression) parts() []any {
	return append(r.adam.Parts(), &r.parameters, &r.shift, &r.scale, &r.low, &r.high, &r.examples, &r.random)
}

const regressionName = "predictor.weights"

func (r *regression) save(tensors agents.Tensors) {
	tensors[regressionName] = neural.Flat(r.parameters)
	tensors["predictor.shift"], tensors["predictor.scale"] = neural.Flat(r.shift), neural.Flat(r.scale)
	tensors["predictor.low"], tensors["predictor.high"] = neural.Flat(r.low), neural.Flat(r.high)
}

func (r *regression) restore(tensors agents.Tensors) (failure error) {
	take := func(name string, count int) []float32 {
		values, err := tensors.Take(name, count)
		failure = errors.Join(failure, err)
		return values
	}
	scales := r.length()
	if len(tensors["predictor.shift"].Values) == 0 {
		scales = 0
	}
	r.parameters, r.shift, r.scale = take(regressionName, len(r.parameters)), take("predictor.shift", scales), take("predictor.scale", scales)
	r.low, r.high = take("predictor.low", r.width), take("predictor.high", r.width)
	return failure
}
