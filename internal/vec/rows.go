package vec

// Compressed is a sparse matrix. Row r has the entries from First[r] up to First[r+1].
type Compressed struct {
	First, Picks []int32
	Weights      []float64
}

// SomeRows sets dst[i] to base[r] plus a factor times the product of row r with x, where r is rows[i].
// The rows and the picks must be in range: the kernel does not check them.
func SomeRows(dst []float64, rows []int32, base []float64, factor float64, m Compressed, x []float64) {
	dst = dst[:len(rows)]
	if !accelerated || len(rows) == 0 || len(m.Picks) == 0 {
		someRowsTwin(dst, rows, base, factor, m, x)
		return
	}
	someRowsAVX2(&dst[0], &base[0], &m.Weights[0], &x[0], &rows[0], &m.First[0], &m.Picks[0], len(rows), factor)
}

func someRowsTwin(dst []float64, rows []int32, base []float64, factor float64, m Compressed, x []float64) {
	for i, row := range rows {
		sum := 0.0
		for k := m.First[row]; k < m.First[row+1]; k++ {
			sum += float64(m.Weights[k] * x[m.Picks[k]])
		}
		dst[i] = base[row] + float64(factor*sum)
	}
}

// QuadRows is how many rows of a sparse matrix lie side by side in a quad.
const QuadRows = 4

// QuadColumn has one entry of each row of a quad. A row that has run out has a weight of 0.
type QuadColumn struct {
	Picks   [QuadRows]int32
	Weights [QuadRows]float64
}

// Quads sets dst, which is a whole number of quads, to base plus a matrix times x. Quad q has columns[first[q]:first[q+1]].
// They are done in turn, so x may overlap dst. The picks must be in range: the kernel does not check them.
func Quads(dst, base []float64, first []int, columns []QuadColumn, x []float64) {
	count := len(dst) / QuadRows
	if len(dst)%QuadRows != 0 || len(base) != len(dst) || first[count] > len(columns) {
		panic("vec: the shapes do not fit")
	}
	if !accelerated || first[count] == first[0] {
		quadsTwin(dst, base, first, columns, x)
		return
	}
	quadsAVX2(&dst[0], &base[0], &x[0], &first[0], &columns[0].Picks[0], count)
}

func quadsTwin(dst, base []float64, first []int, columns []QuadColumn, x []float64) {
	for quad := range len(dst) / QuadRows {
		start := base[quad*QuadRows:][:QuadRows]
		a, b, c, d := start[0], start[1], start[2], start[3]
		for k := first[quad]; k < first[quad+1]; k++ {
			column := &columns[k]
			a += float64(column.Weights[0] * x[column.Picks[0]])
			b += float64(column.Weights[1] * x[column.Picks[1]])
			c += float64(column.Weights[2] * x[column.Picks[2]])
			d += float64(column.Weights[3] * x[column.Picks[3]])
		}
		*(*[QuadRows]float64)(dst[quad*QuadRows:]) = [QuadRows]float64{a, b, c, d}
	}
}
