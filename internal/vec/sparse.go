package vec

// Octet is eight values that are worked on together.
type Octet = [8]float64

// Mix sets dst to the sum of weights[k]·rows[picks[k]]. The picks must be in range: the kernels do not check them.
func Mix(dst *Octet, rows []Octet, picks []int32, weights []float64) {
	weights = weights[:len(picks)]
	switch {
	case !accelerated || len(picks) == 0:
		mixTwin(dst, rows, picks, weights)
	case wide:
		mixAVX512(dst, &rows[0], &picks[0], &weights[0], len(picks))
	default:
		mixAVX2(dst, &rows[0], &picks[0], &weights[0], len(picks))
	}
}

func mixTwin(dst *Octet, rows []Octet, picks []int32, weights []float64) {
	var sums [2]Octet
	for k, pick := range picks {
		sum, row := &sums[k%2], &rows[pick]
		for i := range sum {
			sum[i] += float64(weights[k] * row[i])
		}
	}
	for i := range dst {
		dst[i] = sums[0][i] + sums[1][i]
	}
}

// StencilBlock is how many results of Stencil have their weights side by side.
const StencilBlock = 16

// StencilIndex is where Stencil finds the weight of result i for the kth of count offsets.
func StencilIndex(i, k, count int) int {
	return (i/StencilBlock*count+k)*StencilBlock + i%StencilBlock
}

// Stencil sets each dst[i] to a weighted sum of x[i+offset], which multiplies by a matrix of a few diagonals.
// The offsets ascend from 0 or more, and dst is a whole number of blocks.
func Stencil(dst, x, weights []float64, offsets []int) {
	count := len(offsets)
	if len(dst)%StencilBlock != 0 || len(weights) != len(dst)*count || offsets[0] < 0 || len(dst)+offsets[count-1] > len(x) {
		panic("vec: the shapes do not fit")
	}
	switch {
	case !accelerated || len(dst) == 0:
		stencilTwin(dst, x, weights, offsets)
	case wide:
		stencilAVX512(&dst[0], &x[0], &weights[0], &offsets[0], count, len(dst))
	default:
		stencilAVX2(&dst[0], &x[0], &weights[0], &offsets[0], count, len(dst))
	}
}

func stencilTwin(dst, x, weights []float64, offsets []int) {
	clear(dst)
	for first := 0; first < len(dst); first += StencilBlock {
		sums := dst[first:][:StencilBlock]
		for _, offset := range offsets {
			for i, value := range x[first+offset:][:StencilBlock] {
				sums[i] += float64(weights[i] * value)
			}
			weights = weights[StencilBlock:]
		}
	}
}
