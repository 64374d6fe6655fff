package render

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"math/bits"
	"slices"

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

// GIF writes frames of one size as they come. Each is stored as its difference from the last, which keeps the file small.
type GIF struct {
	file    io.Writer
	changes *image.Paletted
	shown   []uint8
	nearest map[color.RGBA]uint8
	encoded bytes.Buffer
}

// NewGIF returns a GIF that writes to a file. It must be given a frame, and then closed.
func NewGIF(file io.Writer) *GIF { return &GIF{file: file, nearest: map[color.RGBA]uint8{}} }

// Add writes a frame, to be shown for so many hundredths of a second.
func (g *GIF) Add(frame *image.RGBA, delay int) error {
	first := g.shown == nil
	if first {
		g.shown, g.changes = make([]uint8, len(frame.Pix)/4), image.NewPaletted(frame.Rect, palette)
	}
	// The library writes only whole files, so each frame is cut out of a file of its own.
	g.encoded.Reset()
	err := gif.EncodeAll(&g.encoded, &gif.GIF{
		Image: []*image.Paletted{g.difference(frame)}, Delay: []int{delay}, Disposal: []byte{gif.DisposalNone},
		Config: image.Config{ColorModel: palette, Width: frame.Rect.Dx(), Height: frame.Rect.Dy()},
	})
	if err != nil {
		return err
	}
	content := bytes.TrimSuffix(g.encoded.Bytes(), []byte(trailer))
	headerSize := 13 + 3<<bits.Len(uint(len(palette)-1)) // The screen, then the palette padded to a power of two.
	if first {
		content = slices.Insert(content, headerSize, []byte(loopForEver)...)
	} else {
		content = content[headerSize:]
	}
	_, err = g.file.Write(content)
	return err
}

// Blocks of the format.
const (
	loopForEver = "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	trailer     = "\x3b"
)

// Close ends the animation. The file stays open.
func (g *GIF) Close() error {
	_, err := io.WriteString(g.file, trailer)
	return err
}

// difference returns the part of a frame that has changed. It is clear where nothing has.
func (g *GIF) difference(frame *image.RGBA) *image.Paletted {
	clear(g.changes.Pix)
	changes, changed := g.changes, image.Rect(0, 0, 1, 1)
	var last color.RGBA
	var index uint8
	for i := range g.shown {
		if c := (color.RGBA{frame.Pix[4*i], frame.Pix[4*i+1], frame.Pix[4*i+2], 255}); c != last {
			last, index = c, g.nearest[c]
			if index == 0 {
				index = uint8(1 + palette[1:].Index(c))
				g.nearest[c] = index
			}
		}
		if index != g.shown[i] {
			x, y := i%changes.Stride, i/changes.Stride
			g.shown[i], changes.Pix[i], changed = index, index, changed.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return changes.SubImage(changed).(*image.Paletted)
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
