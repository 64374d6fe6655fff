package vec

import "gonum.org/v1/gonum/blas/blas32"

// Lanes is what the length of a matrix's rows must be a multiple of, where the functions below say so.
const Lanes = 16

// Matrix is a view of float32 values: element (i, j) is Data[i*RowStride + j*ColumnStride].
type Matrix struct {
	Data                    []float32
	Rows, Columns           int
	RowStride, ColumnStride int
}

// RowMajor views data as a matrix whose rows follow one another.
func RowMajor(data []float32, rows, columns int) Matrix {
	return Matrix{data[:rows*columns], rows, columns, columns, 1}
}

// T is the transpose.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.Columns, m.Rows, m.ColumnStride, m.RowStride} }

// Row returns a row of a row-major matrix.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.RowStride:][:m.Columns] }

// block says how many of the remaining rows a kernel takes, and what to multiply their stride by.
// A kernel always works on four: with stride 0, they are one row four times.
func block(remaining int) (rows, stride int) {
	if remaining >= 4 {
		return 4, 1
	}
	return 1, 0
}

// Product sets c to a·b. Both c and b are row-major, with a multiple of Lanes columns.
// Its twin agrees to rounding, not to the bit.
func Product(c, a, b Matrix) {
	if c.Rows != a.Rows || a.Columns != b.Rows || b.Columns != c.Columns || c.Columns%Lanes != 0 {
		panic("vec: the shapes do not fit")
	}
	if !accelerated {
		productTwin(c, a, b)
		return
	}
	kernel := productAVX2
	if wide && c.Columns%64 == 0 {
		kernel = productAVX512
	}
	for i := 0; i < c.Rows; {
		rows, apart := block(c.Rows - i)
		kernel(&c.Row(i)[0], apart*c.RowStride, &a.Data[i*a.RowStride], apart*a.RowStride, a.ColumnStride,
			&b.Data[0], b.RowStride, a.Columns, c.Columns)
		i += rows
	}
}

func productTwin(c, a, b Matrix) {
	for i := range c.Rows {
		clear(c.Row(i))
		for k := range a.Columns {
			AddScaled(c.Row(i), a.Data[i*a.RowStride+k*a.ColumnStride], b.Row(k))
		}
	}
}

// AddDots adds a·bᵀ to c. All are row-major, and a and b have a multiple of Lanes columns.
// Its twin agrees to rounding, not to the bit.
func AddDots(c, a, b Matrix) {
	if c.Rows != a.Rows || c.Columns != b.Rows || a.Columns != b.Columns || a.Columns%Lanes != 0 {
		panic("vec: the shapes do not fit")
	}
	if !accelerated {
		addDotsTwin(c, a, b)
		return
	}
	for i := 0; i < c.Rows; {
		rows, aApart := block(c.Rows - i)
		for j := 0; j < c.Columns; {
			columns, bApart := block(c.Columns - j)
			left, right := &a.Data[i*a.RowStride], &b.Data[j*b.RowStride]
			if rows+columns == 8 {
				dots(&c.Data[i*c.RowStride+j], c.RowStride, left, a.RowStride, right, b.RowStride, a.Columns)
			} else {
				var tile [16]float32
				dots(&tile[0], 4, left, aApart*a.RowStride, right, bApart*b.RowStride, a.Columns)
				for r := range rows {
					for k, x := range tile[4*r:][:columns] {
						c.Data[(i+r)*c.RowStride+j+k] += x
					}
				}
			}
			j += columns
		}
		i += rows
	}
}

func dots(c *float32, cRow int, a *float32, aRow int, b *float32, bRow, n int) {
	if wide {
		dotsAVX512(c, cRow, a, aRow, b, bRow, n)
	} else {
		dotsAVX2(c, cRow, a, aRow, b, bRow, n)
	}
}

func addDotsTwin(c, a, b Matrix) {
	for i := range c.Rows {
		for j := range c.Columns {
			c.Row(i)[j] += Dot(a.Row(i), b.Row(j))
		}
	}
}

func vector(x []float32) blas32.Vector { return blas32.Vector{N: len(x), Inc: 1, Data: x} }

// Dot is the dot product.
func Dot(x, y []float32) float32 { return blas32.Dot(vector(x), vector(y)) }

// AddScaled adds factor·x to dst.
func AddScaled(dst []float32, factor float32, x []float32) {
	blas32.Axpy(factor, vector(x), vector(dst))
}

// Scale multiplies x by factor.
func Scale(x []float32, factor float32) { blas32.Scal(factor, vector(x)) }
