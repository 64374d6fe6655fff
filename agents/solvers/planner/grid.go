package planner

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/parallel"
)

// point is a state, or a difference between two.
type point [2]float64

func (p point) plus(q point, factor float64) point {
	return point{p[0] + factor*q[0], p[1] + factor*q[1]}
}

// axis spaces its nodes most finely in the middle of a variable's range, where the pendulum balances.
type axis struct {
	nodes        int
	middle, half float64
	wraps        bool
}

// A node u from the middle, with u in [0, 1], lies at (u² + 2·crowding·u)/(1 + 2·crowding) of the way out.
const crowding = 0.25

func newAxis(v gym.Variable, nodes int) axis {
	return axis{nodes, (v.Low + v.High) / 2, (v.High - v.Low) / 2, v.Wraps}
}

func (a axis) at(node int) float64 {
	u := 2*float64(node)/float64(a.nodes-1) - 1
	return a.middle + a.half*u*(math.Abs(u)+2*crowding)/(1+2*crowding)
}

// find returns the node below x, and how far x is towards the next.
func (a axis) find(x float64) (int, float32) {
	x = (x - a.middle) / a.half
	if a.wraps && (x > 1 || x < -1) {
		x -= 2 * math.Round(x/2)
	}
	u := math.Sqrt(math.Abs(x)*(1+2*crowding)+crowding*crowding) - crowding
	if !(u < 1) {
		u = 1 - 1e-9
	}
	place := (1 + math.Copysign(u, x)) * float64(a.nodes-1) / 2
	return int(place), float32(place - float64(int(place)))
}

// The nodes of each axis, and of the whole grid.
const (
	across, along = 241, 201
	nodes         = across * along
	// middle is the node at the middle of both axes.
	middle = nodes / 2
)

// grid covers a state of two variables. A table has a value for each node.
type grid [2]axis

func (g *grid) at(node int) point { return point{g[0].at(node / along), g[1].at(node % along)} }

// place is where a state lies among the nodes.
type place struct {
	node int32
	x, y float32
}

func (g *grid) find(p point) place {
	row, x := g[0].find(p[0])
	column, y := g[1].find(p[1])
	return place{int32(row*along + column), x, y}
}

// in interpolates a table.
func (p place) in(table []float32) float32 {
	corners := table[p.node:][:along+2]
	low, high := corners[0]+p.y*(corners[1]-corners[0]), corners[along]+p.y*(corners[along+1]-corners[along])
	return low + p.x*(high-low)
}

// cloud is a normal distribution of states: a mean, and the two columns of its covariance's Cholesky factor.
type cloud struct {
	mean   point
	spread [2]point
}

func spreadOf(xx, xy, yy float64) [2]point {
	x, y := math.Sqrt(xx), 0.0
	if x > 0 {
		y = xy / x
	}
	return [2]point{{x, y}, {0, math.Sqrt(max(yy-y*y, 0))}}
}

// quadrature is weighted points, in deviations along a cloud's two columns.
type quadrature []struct{ first, second, weight float64 }

var (
	// coarse has the normal distribution's second moments, and is cheap.
	coarse = quadrature{{0, 0, 1.0 / 3}, {-math.Sqrt(3), 0, 1.0 / 6}, {math.Sqrt(3), 0, 1.0 / 6}, {0, -math.Sqrt(3), 1.0 / 6}, {0, math.Sqrt(3), 1.0 / 6}}
	// fine reaches far along the first column, since what matters most is a rare fall.
	fine = func() (q quadrature) {
		const step = 0.6
		for first := -7 * step; first < 7.5*step; first += step {
			weight := step * distuv.UnitNormal.Prob(first)
			q = append(q, quadrature{{first, -1, weight / 2}, {first, 1, weight / 2}}...)
		}
		return q
	}()
)

// change returns how far a table's mean over a cloud is from its value at the cloud's mean.
func (g *grid) change(table []float32, c cloud, q quadrature) (sum float32) {
	centre := g.find(c.mean).in(table)
	for _, x := range q {
		sum += float32(x.weight) * (g.find(c.mean.plus(c.spread[0], x.first).plus(c.spread[1], x.second)).in(table) - centre)
	}
	return sum
}

// blur fills dst with a table's mean over the same spread around every node.
// One sample shifts all nodes alike, so it is found once for each row and column.
func (g *grid) blur(dst, table []float32, spread [2]point, q quadrature) {
	type between struct {
		node  int
		share float32
	}
	shift := func(a axis, by float64) []between {
		shifted := make([]between, a.nodes)
		for i := range shifted {
			shifted[i].node, shifted[i].share = a.find(a.at(i) + by)
		}
		return shifted
	}
	rows, columns := make([][]between, len(q)), make([][]between, len(q))
	for i, x := range q {
		by := point{}.plus(spread[0], x.first).plus(spread[1], x.second)
		rows[i], columns[i] = shift(g[0], by[0]), shift(g[1], by[1])
	}
	parallel.NewTeam(parallel.Cores(), func(_, row int) {
		centres, means := table[row*along:][:along], dst[row*along:][:along]
		copy(means, centres)
		for i, x := range q {
			r, weight := rows[i][row], float32(x.weight)
			for column, c := range columns[i] {
				sample := place{int32(r.node*along + c.node), r.share, c.share}
				means[column] += weight * (sample.in(table) - centres[column])
			}
		}
	}).Run(across)
}

// eachNode shares the grid's rows among the cores.
func eachNode(newWorker func() func(node int)) {
	workers := make([]func(int), parallel.Cores())
	for i := range workers {
		workers[i] = newWorker()
	}
	parallel.NewTeam(len(workers), func(worker, row int) {
		for node := row * along; node < (row+1)*along; node++ {
			workers[worker](node)
		}
	}).Run(across)
}
