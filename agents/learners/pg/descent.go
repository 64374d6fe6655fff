package pg

import (
	"math/rand/v2"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/nn"
)

// descent takes a step of Adam for each minibatch. It goes through a rollout several times, in a new order each time.
type descent struct {
	settings   *Settings
	parameters []float32
	adam       *nn.Adam
	random     gym.Stream
	order      []int
	// next is the place in order of the next chunk.
	epoch, next int
}

func (s *Settings) newDescent(parameters []float32) *descent {
	return &descent{settings: s, parameters: parameters, adam: nn.NewAdam(len(parameters)), order: make([]int, s.samples())}
}

// descentChunk is the most samples that nextChunk returns.
func (s *Settings) descentChunk() int { return min(chunk, s.Minibatch) }

// descentFootprint is the bytes of a descent, with its pass.
func (s *Settings) descentFootprint(network nn.Network, parameters int) int {
	return nn.AdamFootprint(parameters) + network.PassFootprint(s.descentChunk()) + 8*s.samples()
}

func (d *descent) start(random *gym.Stream) {
	d.random = random.Split()
	for i := range d.order {
		d.order[i] = i
	}
	d.shuffle()
}

func (d *descent) parts() []any {
	return append(d.adam.Parts(), &d.random, &d.order, &d.epoch, &d.next)
}

func (d *descent) shuffle() {
	rand.New(&d.random).Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
}

// minibatch returns the bounds in order of the one that holds the next chunk.
func (d *descent) minibatch() (first, end int) {
	size := d.settings.Minibatch
	first = d.next / size * size
	return first, min(first+size, len(d.order))
}

// nextChunk returns the samples whose gradient is to be added to Adam's, and the weight of each.
func (d *descent) nextChunk() (samples []int, weight float64) {
	if d.next == 0 {
		d.shuffle()
	}
	first, end := d.minibatch()
	return d.order[d.next:min(d.next+chunk, end)], 1 / float64(end-first)
}

// finishChunk takes a step if the chunk ended a minibatch, and reports whether it ended the last epoch.
func (d *descent) finishChunk(rate float64) (finished bool) {
	_, end := d.minibatch()
	d.next = min(d.next+chunk, end)
	if d.next == end {
		d.adam.Descend(d.parameters, rate, d.settings.MaxNorm)
	}
	if d.next < len(d.order) {
		return false
	}
	d.next = 0
	d.epoch = (d.epoch + 1) % d.settings.Epochs
	return d.epoch == 0
}
