package pomdp

import (
	"os"
	"strconv"
	"strings"
)

var tunes = func() map[string]float64 {
	all := map[string]float64{}
	for _, pair := range strings.Fields(os.Getenv("TUNE")) {
		name, value, _ := strings.Cut(pair, "=")
		all[name], _ = strconv.ParseFloat(value, 64)
	}
	return all
}()

func tune(name string, usual float64) float64 {
	if x, ok := tunes[name]; ok {
		return x
	}
	return usual
}
