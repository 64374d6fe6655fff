package replay

import (
	"math"
	"strings"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/neural"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/nn"
	"github.com/peekgym/peekgym/internal/vec"
)

// policy is the networks that play. The first outputs score the choices, and the next are the levels before tanh.
// With repeats, the first network scores the controls, and a second one the repeats of each control.
type policy struct {
	*neural.Inputs
	*moves
	networks   []nn.Network
	parameters [][]float32
}

// prefixes begin the names of each network's tensors.
var prefixes = []string{"", "repeats."}

func (p *policy) newParameters() (parameters [][]float32) {
	for _, network := range p.networks {
		parameters = append(parameters, memory.Make[float32](network.Size()))
	}
	return parameters
}

// tensors puts the weights in room, which is shaped as the parameters are.
func (p *policy) tensors(parameters, room [][]float32) agents.Tensors {
	tensors := agents.Tensors{}
	for i, network := range p.networks {
		for name, tensor := range p.Tensors(network, parameters[i], room[i]) {
			tensors[prefixes[i]+name] = tensor
		}
	}
	return tensors
}

func (p *policy) restore(tensors agents.Tensors) error {
	p.parameters = p.newParameters()
	for i, network := range p.networks {
		own := agents.Tensors{}
		for name, tensor := range tensors {
			if rest, ok := strings.CutPrefix(name, prefixes[i]); ok {
				own[rest] = tensor
			}
		}
		if err := p.Restore(own, network, p.parameters[i]); err != nil {
			return err
		}
	}
	return nil
}

// at is a row's element in a column.
func at(m vec.Matrix, row, column int) float64 { return float64(m.Data[row*m.RowStride+column]) }

// highest returns which of count rows, from first on, is greatest in a column.
func highest(m vec.Matrix, first, count, column int) (best int) {
	top := at(m, first, column)
	for k := 1; k < count; k++ {
		if x := at(m, first+k, column); x > top {
			best, top = k, x
		}
	}
	return best
}

// softmax sets chances from the first rows of a column, and returns the log of what the exponentials summed to.
func softmax(chances []float64, logits vec.Matrix, column int) (logSum float64) {
	if len(chances) == 1 {
		chances[0] = 1
		return at(logits, 0, column)
	}
	top, sum := at(logits, highest(logits, 0, len(chances), column), column), 0.0
	for k := range chances {
		// The floor keeps slopes from becoming subnormal, on which processors are very slow.
		chances[k] = math.Exp(max(at(logits, k, column)-top, -30))
		sum += chances[k]
	}
	for k := range chances {
		chances[k] /= sum
	}
	return top + math.Log(sum)
}

// bestChoice reads a column of each network's output.
func (p *policy) bestChoice(passes []*nn.Pass, column int) int {
	if p.repeats == 0 {
		return highest(passes[0].Output(), 0, p.choices, column)
	}
	first := p.repeats * highest(passes[0].Output(), 0, p.choices/p.repeats, column)
	return first + highest(passes[1].Output(), first, p.repeats, column)
}

// player holds some lanes' inputs, and the moves that they are making.
type player struct {
	*policy
	passes       []*nn.Pass
	rows, levels []float32
	// held is the decisions made of each lane's move so far.
	choice, held []int
	chances      []float64
}

func (p *policy) newPlayer(lanes int) *player {
	x := &player{
		policy: p, rows: make([]float32, lanes*p.Width), levels: make([]float32, lanes*len(p.continuous)),
		choice: make([]int, lanes), held: make([]int, lanes), chances: make([]float64, p.choices),
	}
	for _, network := range p.networks {
		x.passes = append(x.passes, network.NewPass(lanes))
	}
	return x
}

func (p *player) row(lane int) []float32 { return p.rows[lane*p.Width:][:p.Width] }

func (p *player) levelsOf(lane int) []float32 {
	return p.levels[lane*len(p.continuous):][:len(p.continuous)]
}

func (p *player) forward() {
	for i, pass := range p.passes {
		input := pass.Input()
		for lane := range p.choice {
			p.Load(input, lane, p.row(lane))
		}
		pass.Forward(p.parameters[i])
	}
}

func (p *player) chooseBest(lane int) {
	p.choice[lane] = p.bestChoice(p.passes, lane)
	for k := range p.continuous {
		p.levelsOf(lane)[k] = float32(math.Tanh(at(p.passes[0].Output(), p.choices+k, lane)))
	}
}

func (p *player) chooseEvenly(lane int, random *gym.Stream) {
	p.choice[lane] = random.Below(p.choices)
	for k := range p.continuous {
		p.levelsOf(lane)[k] = float32(random.Signed())
	}
}

// drawChoice takes the scores as logits.
func (p *player) drawChoice(lane int, random *gym.Stream) {
	softmax(p.chances, p.passes[0].Output(), lane)
	left := random.Float64()
	for k, chance := range p.chances {
		p.choice[lane] = k
		if left -= chance; left < 0 {
			return
		}
	}
}

// act writes the next action of a lane's move. If that ends the move, held is 0 again.
func (p *player) act(actions []float32, lane int) {
	last := p.write(actions[lane*len(p.fields):], p.choice[lane], p.levelsOf(lane), p.held[lane])
	p.held[lane]++
	if last {
		p.held[lane] = 0
	}
}

// play takes the best move, but draws its choice if sample is set.
func (p *policy) play(sample bool) agents.Policy {
	return func(streams []gym.Stream) agents.Actor {
		x, observed := p.newPlayer(len(streams)), p.Observation.Width()
		var last []float32
		return func(actions, observations []float32) {
			for lane := range streams {
				if last == nil {
					p.Begin(x.row(lane), observations[lane*observed:])
				} else {
					p.Advance(x.row(lane), last[lane*len(p.fields):], observations[lane*observed:])
				}
			}
			x.forward()
			for lane := range streams {
				if x.held[lane] == 0 {
					x.chooseBest(lane)
					if sample {
						x.drawChoice(lane, &streams[lane])
					}
				}
				x.act(actions, lane)
			}
			last = append(last[:0], actions...)
		}
	}
}
