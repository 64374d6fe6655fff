package vec

// Reaches sets dst[i] to 1 where x[i] is at least the threshold, and to 0 elsewhere.
func Reaches(dst []float64, x []float32, threshold float32) {
	x = x[:len(dst)]
	n := whole(len(dst), 4)
	if n > 0 {
		reachesAVX2(&dst[0], &x[0], n, float64(threshold), 1)
	}
	for i := n; i < len(dst); i++ {
		// An integer compiles without a branch, and looks are hard to predict.
		reached := 0
		if x[i] >= threshold {
			reached = 1
		}
		dst[i] = float64(reached)
	}
}

// Charge sets fees[i] to price times shares[i], and paid[i] to whether that share is above 0.
func Charge(fees []float64, paid []bool, shares []float64, price float64) {
	fees, paid = fees[:len(shares)], paid[:len(shares)]
	n := whole(len(shares), 4)
	if n > 0 {
		chargeAVX2(&fees[0], &paid[0], &shares[0], n, price)
	}
	for i := n; i < len(shares); i++ {
		fees[i] = price * shares[i]
		paid[i] = shares[i] > 0
	}
}

// Or sets dst[i] wherever x[i] is true.
func Or(dst, x []bool) {
	to := Bytes(dst)
	for i, flag := range Bytes(x[:len(to)]) {
		to[i] |= flag
	}
}

// Net sets dst[i] to earned[i] + (bonus - cost[i]).
func Net(dst, earned, cost []float64, bonus float64) {
	earned, cost = earned[:len(dst)], cost[:len(dst)]
	n := whole(len(dst), 4)
	if n > 0 {
		netAVX2(&dst[0], &earned[0], &cost[0], n, bonus)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = earned[i] + (bonus - cost[i])
	}
}

// Age adds 1 to each whole age, up to oldest, but sets those that are renewed to fresh.
func Age(age []float64, renewed []bool, fresh, oldest float64) {
	renewed = renewed[:len(age)]
	n := whole(len(age), 4)
	if n > 0 {
		ageAVX2(&age[0], &renewed[0], n, 1, fresh, oldest)
	}
	for i := n; i < len(age); i++ {
		if renewed[i] {
			age[i] = fresh
		} else if age[i] < oldest {
			age[i]++
		}
	}
}
