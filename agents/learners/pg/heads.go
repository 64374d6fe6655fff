package pg

import (
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// head is the distribution of one field of the action, given a column of the network's output.
// A draw is a Gaussian's value before it is scaled to the field, or a category's number.
type head interface {
	// draw samples, or with no stream takes the likeliest. It returns the draw and the field's value.
	draw(c column, random *gym.Stream) (draw, value float32)
	logChance(c column, draw float32) float64
	// ascend adds to c's slopes the gradient of weight times the draw's log chance, plus bonus times the entropy.
	// It follows a logChance of the same column.
	ascend(c column, draw float32, weight, bonus float64) (entropy float64)
	// divergence is KL(old || c).
	divergence(old, c column) float64
	// fisher multiplies c's slopes by the Fisher information, times weight.
	// For a log deviation, it adds that product with direction's entry.
	fisher(c column, direction []float32, weight float64)
}

// column is one sample's distribution, and the gradient or tangent there.
type column struct {
	*distribution
	index int
}

// distribution is a batch of the network's outputs, with the Gaussians' own parameters.
type distribution struct {
	output, slope          vec.Matrix
	logDeviation, logSlope []float32
	// precision is 1 over each deviation; chances is scratch, with an entry for each row of output.
	precision, chances []float64
}

func (c column) at(row int) float64 { return float64(c.output.Data[row*c.output.RowStride+c.index]) }

func (c column) slopeAt(row int) *float32 { return &c.slope.Data[row*c.slope.RowStride+c.index] }

// gaussian has its mean in a row of the output, and a deviation that does not depend on the state. ±1 spans the field.
type gaussian struct {
	gym.Field
	row, index int
}

func (g gaussian) draw(c column, random *gym.Stream) (draw, value float32) {
	x := c.at(g.row)
	if random != nil {
		x += random.Normal() / c.precision[g.index]
	}
	return float32(x), min(max((g.Low+g.High)/2+(g.High-g.Low)/2*float32(x), g.Low), g.High)
}

func (g gaussian) score(c column, draw float32) float64 {
	return (float64(draw) - c.at(g.row)) * c.precision[g.index]
}

// Log chances and entropies leave out their constants.
func (g gaussian) logChance(c column, draw float32) float64 {
	z := g.score(c, draw)
	return -z*z/2 - float64(c.logDeviation[g.index])
}

func (g gaussian) ascend(c column, draw float32, weight, bonus float64) float64 {
	z := g.score(c, draw)
	*c.slopeAt(g.row) += float32(weight * z * c.precision[g.index])
	c.logSlope[g.index] += float32(weight*(z*z-1) + bonus)
	return float64(c.logDeviation[g.index])
}

func (g gaussian) divergence(old, c column) float64 {
	z, ratio := g.score(c, float32(old.at(g.row))), c.precision[g.index]/old.precision[g.index]
	return float64(c.logDeviation[g.index]-old.logDeviation[g.index]) + (ratio*ratio+z*z-1)/2
}

func (g gaussian) fisher(c column, direction []float32, weight float64) {
	*c.slopeAt(g.row) *= float32(weight * c.precision[g.index] * c.precision[g.index])
	c.logSlope[g.index] += float32(2*weight) * direction[g.index]
}

// categorical has a logit in each of count rows. Category k stands for the value first + k*step.
type categorical struct {
	row, count  int
	first, step float32
}

// softmax returns the chances, and the log of what the exponentials summed to.
func (h categorical) softmax(c column) (chances []float64, logSum float64) {
	chances = c.chances[h.row:][:h.count]
	top, sum := c.at(h.row+h.likeliest(c)), 0.0
	for k := range chances {
		chances[k] = 1
		if c.at(h.row+k) != top {
			chances[k] = math.Exp(max(c.at(h.row+k)-top, -40))
		}
		sum += chances[k]
	}
	for k := range chances {
		chances[k] /= sum
	}
	return chances, top + math.Log(sum)
}

func (h categorical) likeliest(c column) (best int) {
	for k := 1; k < h.count; k++ {
		if c.at(h.row+k) > c.at(h.row+best) {
			best = k
		}
	}
	return best
}

func (h categorical) draw(c column, random *gym.Stream) (draw, value float32) {
	k := 0
	if random == nil {
		k = h.likeliest(c)
	} else {
		chances, _ := h.softmax(c)
		for u := random.Float64(); k < h.count-1 && u >= chances[k]; k++ {
			u -= chances[k]
		}
	}
	return float32(k), h.first + float32(k)*h.step
}

// atMedian is for a choice to miss or to look. It looks once the draws since the last look would more likely than not have done so.
// A policy may learn to look now and then, with no one tick on which that is the likelier choice.
func (h categorical) atMedian(c column, unlooked *float64) (value float32) {
	chances, _ := h.softmax(c)
	*unlooked *= chances[0]
	if *unlooked >= 0.5 {
		return h.first
	}
	*unlooked = 1
	return h.first + h.step
}

func (h categorical) logChance(c column, draw float32) float64 {
	_, logSum := h.softmax(c)
	return c.at(h.row+int(draw)) - logSum
}

func (h categorical) ascend(c column, draw float32, weight, bonus float64) float64 {
	chances, mean := c.chances[h.row:][:h.count], 0.0
	for k, p := range chances {
		mean += p * c.at(h.row+k)
	}
	for k, p := range chances {
		*c.slopeAt(h.row + k) -= float32(p * (weight + bonus*(c.at(h.row+k)-mean)))
	}
	*c.slopeAt(h.row + int(draw)) += float32(weight)
	if bonus == 0 {
		return 0
	}
	top := h.likeliest(c)
	return c.at(h.row+top) - math.Log(chances[top]) - mean
}

func (h categorical) divergence(old, c column) float64 {
	_, logSum := h.softmax(c)
	chances, oldLogSum := h.softmax(old)
	sum := logSum - oldLogSum
	for k, p := range chances {
		sum += p * (old.at(h.row+k) - c.at(h.row+k))
	}
	return sum
}

func (h categorical) fisher(c column, _ []float32, weight float64) {
	chances, _ := h.softmax(c)
	mean := 0.0
	for k, p := range chances {
		mean += p * float64(*c.slopeAt(h.row + k))
	}
	for k, p := range chances {
		slope := c.slopeAt(h.row + k)
		*slope = float32(weight * p * (float64(*slope) - mean))
	}
}
