package render

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"image/png"

	"github.com/peekgym/peekgym/internal/vec"
)

// palette has the blends of the theme's colours that anti-aliasing makes. Its first entry is clear.
var palette = func() color.Palette {
	all := color.Palette{color.RGBA{}}
	for _, pair := range [][2]color.NRGBA{
		{Paper, Ink}, {Paper, Blue}, {Paper, Orange}, {Blue, Orange}, {Ice, Blue}, {Ice, Orange}, {Ink, Orange}, {Ink, Blue}, {Paper, Pale},
	} {
		const steps = 12
		for k := range steps + 1 {
			mix := func(a, b uint8) uint8 { return uint8((int(a)*(steps-k) + int(b)*k) / steps) }
			all = append(all, color.RGBA{mix(pair[0].R, pair[1].R), mix(pair[0].G, pair[1].G), mix(pair[0].B, pair[1].B), 255})
		}
	}
	return append(all, Grey)
}()

// GIF gathers frames of one size. Each is stored as its difference from the last, which keeps the file small.
type GIF struct {
	animation gif.GIF
	shown     []uint8
	nearest   map[color.RGBA]uint8
}

// Add appends a frame, to be shown for so many hundredths of a second.
func (g *GIF) Add(frame *image.RGBA, delay int) {
	if g.shown == nil {
		g.shown, g.nearest = make([]uint8, len(frame.Pix)/4), map[color.RGBA]uint8{}
	}
	changes, changed := image.NewPaletted(frame.Rect, palette), image.Rect(0, 0, 1, 1)
	var last color.RGBA
	var index uint8
	for i := range g.shown {
		if c := (color.RGBA{frame.Pix[4*i], frame.Pix[4*i+1], frame.Pix[4*i+2], 255}); c != last {
			if last, index = c, g.nearest[c]; index == 0 {
				index = uint8(1 + palette[1:].Index(c))
				g.nearest[c] = index
			}
		}
		if index != g.shown[i] {
			x, y := i%changes.Stride, i/changes.Stride
			g.shown[i], changes.Pix[i], changed = index, index, changed.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	a := &g.animation
	a.Image, a.Delay, a.Disposal = append(a.Image, changes.SubImage(changed).(*image.Paletted)), append(a.Delay, delay), append(a.Disposal, gif.DisposalNone)
}

// Encode returns the file's content.
func (g *GIF) Encode() ([]byte, error) {
	g.animation.Config = image.Config{ColorModel: palette, Width: g.animation.Image[0].Rect.Dx(), Height: g.animation.Image[0].Rect.Dy()}
	var content bytes.Buffer
	err := gif.EncodeAll(&content, &g.animation)
	return content.Bytes(), err
}

// PNG returns a frame as a file's content.
func PNG(frame image.Image) []byte {
	var content bytes.Buffer
	_ = png.Encode(&content, frame) // A buffer cannot fail.
	return content.Bytes()
}

// RGB copies a frame without its alpha. dst needs one byte more than that, which is overwritten.
func RGB(dst []byte, frame *image.RGBA) {
	for i, pixel := range vec.View[uint32](frame.Pix) {
		binary.LittleEndian.PutUint32(dst[3*i:], pixel)
	}
}
