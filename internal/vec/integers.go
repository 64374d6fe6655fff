package vec

// Narrow converts integers to floats.
func Narrow(dst []float32, src []int64) {
	dst = dst[:len(src)]
	n := whole(len(src), 8)
	// The kernel reports whether all were small and not negative, which is all that it can convert.
	if n > 0 && !narrowAVX2(&dst[0], &src[0], n) {
		n = 0
	}
	for i := n; i < len(src); i++ {
		dst[i] = float32(src[i])
	}
}

// Widen converts floats that an int32 could hold to integers.
func Widen(dst []int64, src []float32) {
	src = src[:len(dst)]
	n := whole(len(dst), 4)
	if n > 0 {
		widenAVX2(&dst[0], &src[0], n)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = int64(src[i])
	}
}

// Counts reports whether each value of some rows is a whole number from 0 to its column's high.
func Counts(rows, high []float32) bool {
	n := 0
	if 8%len(high) == 0 {
		var spread [8]float32
		for i := range spread {
			spread[i] = high[i&(len(high)-1)]
		}
		if n = whole(len(rows), 8); n > 0 && !countsAVX2(&rows[0], n, &spread) {
			return false
		}
	}
	for ; n < len(rows); n += len(high) {
		for k, x := range rows[n:][:len(high)] {
			if !(x >= 0 && x <= high[k]) || float32(int32(x)) != x {
				return false
			}
		}
	}
	return true
}

// Increment adds 1 to each of x, and reports whether any has reached limit.
func Increment(x []int64, limit int64) (reached bool) {
	n := whole(len(x), 4)
	reached = n > 0 && !incrementAVX2(&x[0], n, limit-1)
	for i := n; i < len(x); i++ {
		x[i]++
		reached = reached || x[i] >= limit
	}
	return reached
}
