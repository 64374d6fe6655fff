package dp

import (
	"context"
	"slices"
)

// graph finds strongly connected components by Gabow's method, without recursion.
type graph struct {
	*meter
	// edges gives a node's successors, each of which is base plus an entry of next.
	edges func(node int) (base int, next []int32)
	// A node's mark is 0 until it is found, then its place on the stack from 1, and at last its component from -1 down.
	// A graph of very many nodes, of which few are found, keeps its marks in a map.
	marks      []int32
	fewMarks   map[int]int32
	components int32
	// stack has the nodes whose component is not yet known, and starts the places at which one may begin.
	stack  []int
	starts []int32
	path   []frame
	steps  int
}

// frame is a node whose successors are being searched.
type frame struct {
	node, base int
	next       []int32
}

func newGraph(m *meter, nodes int, edges func(int) (int, []int32)) *graph {
	g := &graph{meter: m, edges: edges, fewMarks: map[int]int32{}}
	if nodes <= 2*maxCells && m.need("marks", 4*nodes) {
		g.marks = make([]int32, nodes)
	}
	return g
}

func (g *graph) mark(node int) int32 {
	if g.marks == nil {
		return g.fewMarks[node]
	}
	return g.marks[node]
}

func (g *graph) setMark(node int, mark int32) {
	if g.marks == nil {
		g.fewMarks[node] = mark
	} else {
		g.marks[node] = mark
	}
}

func (g *graph) enter(node int) {
	g.stack = append(g.stack, node)
	g.starts = append(g.starts, int32(len(g.stack)))
	g.setMark(node, int32(len(g.stack)))
	base, next := g.edges(node)
	g.path = append(g.path, frame{node, base, next})
}

// search reports each new component that can be reached from a node, and whether no edge leaves it.
func (g *graph) search(ctx context.Context, root int, found func(members []int, closed bool)) {
	if g.mark(root) != 0 || ctx.Err() != nil {
		return
	}
	g.enter(root)
	for len(g.path) > 0 {
		g.steps++
		if g.steps%(1<<14) == 0 {
			g.need("graph", 2*(8*cap(g.stack)+44*cap(g.path)+32*len(g.fewMarks)))
			if ctx.Err() != nil {
				return
			}
		}
		top := &g.path[len(g.path)-1]
		if len(top.next) == 0 {
			g.path = g.path[:len(g.path)-1]
			g.leave(top.node, found)
			continue
		}
		node := top.base + int(top.next[0])
		top.next = top.next[1:]
		mark := g.mark(node)
		if mark == 0 {
			g.enter(node)
		}
		for mark > 0 && g.starts[len(g.starts)-1] > mark {
			g.starts = g.starts[:len(g.starts)-1]
		}
	}
}

func (g *graph) leave(node int, found func(members []int, closed bool)) {
	place := g.mark(node)
	if g.starts[len(g.starts)-1] != place {
		return
	}
	members := g.stack[place-1:]
	g.starts, g.stack = g.starts[:len(g.starts)-1], g.stack[:place-1]
	g.components++
	for _, member := range members {
		g.setMark(member, -g.components)
	}
	found(members, !slices.ContainsFunc(members, func(member int) bool {
		base, next := g.edges(member)
		return g.leaves(member, base, next)
	}))
}

// leaves reports whether some successors lie outside a node's component.
func (g *graph) leaves(node, base int, next []int32) bool {
	own := g.mark(node)
	return slices.ContainsFunc(next, func(entry int32) bool { return g.mark(base+int(entry)) != own })
}

// endComponents lists the largest sets of states in which some policy can stay for ever, and visit them all.
func (p *problem) endComponents(ctx context.Context) (components [][]int) {
	width := len(p.actions)
	stays := p.closed(0, func(state, action int) bool { return p.endings.tick[action][state] == 0 })
	for shrank := true; shrank && ctx.Err() == nil; {
		var union matrix
		union.first = make([]int32, p.states+1)
		for state := range p.states {
			for action, m := range p.actions {
				if stays[state*width+action] {
					union.next = append(union.next, m.successors(state)...)
				}
			}
			union.first[state+1] = int32(len(union.next))
		}
		g := newGraph(p.meter, p.states, func(state int) (int, []int32) { return 0, union.successors(state) })
		components, shrank = nil, false
		for state := range p.states {
			if len(union.successors(state)) > 0 {
				g.search(ctx, state, func(members []int, _ bool) { components = append(components, slices.Clone(members)) })
			}
		}
		for i, staying := range stays {
			if state := i / width; staying && g.leaves(state, 0, p.actions[i%width].successors(state)) {
				stays[i], shrank = false, true
			}
		}
		if shrank {
			stays = p.closed(0, func(state, action int) bool { return stays[state*width+action] })
		}
	}
	return components
}
