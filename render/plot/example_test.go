package plot_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/peekgym/peekgym/render/plot"
)

func Example() {
	folder, _ := os.MkdirTemp("", "plot")
	defer os.RemoveAll(folder)
	chart := plot.Chart{X: "price", Y: "looks", Series: []plot.Series{{Name: "clock", Points: []plot.Point{{X: 0.1, Y: 49}, {X: 2, Y: 33}}}}}
	fmt.Println(chart.Save(filepath.Join(folder, "looks.png")))
	// Output: <nil>
}
