package render

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Align is the share of a text's width that lies left of its anchor.
type Align float64

// The alignments.
const (
	Left   Align = 0
	Centre Align = 0.5
	Right  Align = 1
)

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(goregular.TTF) // It is built in, and valid.
	return parsed
})

type glyph struct {
	mask    *image.Alpha
	advance float64
}

type glyphKey struct {
	letter rune
	pixels int
}

// glyphs keeps each letter's picture, since drawing one costs more than all of a frame's copying.
type glyphs map[glyphKey]glyph

func (all glyphs) get(key glyphKey) glyph {
	g, ok := all[key]
	if !ok {
		face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(key.pixels), DPI: 72})
		bounds, mask, from, advance, _ := face.Glyph(fixed.Point26_6{}, key.letter)
		if g = (glyph{image.NewAlpha(bounds), float64(advance) / 64}); mask != nil {
			draw.Draw(g.mask, bounds, mask, from, draw.Src)
		}
		all[key] = g
	}
	return g
}

func (c *Canvas) letters(text string, size float64) (all []glyph, width float64) {
	for _, letter := range text {
		g := c.glyphs.get(glyphKey{letter, max(4, int(math.Round(size*c.unit)))})
		all, width = append(all, g), width+math.Round(g.advance)
	}
	return all, width
}

// Text writes a line, centred on the anchor's height. It returns the line's width.
func (c *Canvas) Text(colour color.NRGBA, size float64, anchor Point, align Align, text string) float64 {
	letters, width := c.letters(text, size)
	x, y := c.place(Point{anchor.X, anchor.Y - 0.36*size})
	ink := image.NewUniform(colour)
	x -= float64(align) * width
	for _, g := range letters {
		box := g.mask.Rect.Add(image.Pt(int(math.Round(x)), int(math.Round(y))))
		draw.DrawMask(c.pixels, box, ink, image.Point{}, g.mask, g.mask.Rect.Min, draw.Over)
		x += math.Round(g.advance)
	}
	return width / c.unit
}

// Width is that of a line of text.
func (c *Canvas) Width(text string, size float64) float64 {
	_, pixels := c.letters(text, size)
	return pixels / c.unit
}

// Fit shortens a text until it is no wider than width.
func (c *Canvas) Fit(text string, size, width float64) string {
	kept := []rune(fmt.Sprintf("%.60s", text))
	for fitted := string(kept); ; fitted = string(kept) + "…" {
		if _, pixels := c.letters(fitted, size); pixels <= width*c.unit || len(kept) == 0 {
			return fitted
		}
		kept = kept[:len(kept)-1]
	}
}
