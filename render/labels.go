package render

import (
	"math"
	"slices"
)

// Rect is an upright rectangle on the stage.
type Rect struct{ Centre, Size Point }

// Meets reports whether two rectangles overlap.
func (r Rect) Meets(other Rect) bool {
	return 2*math.Abs(r.Centre.X-other.Centre.X) < r.Size.X+other.Size.X && 2*math.Abs(r.Centre.Y-other.Centre.Y) < r.Size.Y+other.Size.Y
}

// Along returns rectangles that cover a line, one for each of its segments.
func Along(width float64, points ...Point) (cover []Rect) {
	for i, b := range points[1:] {
		a := points[i]
		cover = append(cover, Rect{Point{(a.X + b.X) / 2, (a.Y + b.Y) / 2}, Point{math.Abs(a.X-b.X) + width, math.Abs(a.Y-b.Y) + width}})
	}
	return cover
}

// beside finds room for a label next to a path, as near to its middle as what is taken allows.
func beside(path []Point, size Point, taken []Rect) (Rect, bool) {
	middle := len(path) / 2
	outward := math.Copysign(1, path[middle].Y)
	for offset := range middle {
		for _, p := range []Point{path[middle-offset], path[min(middle+offset, len(path)-1)]} {
			for _, rise := range []float64{0.06, -0.06, 0.08, -0.08} {
				place := Rect{Point{p.X, p.Y + outward*rise}, size}
				if !slices.ContainsFunc(taken, place.Meets) {
					return place, true
				}
			}
		}
	}
	return Rect{}, false
}
