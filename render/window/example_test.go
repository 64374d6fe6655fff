package window_test

import (
	"fmt"

	"github.com/peekgym/peekgym/render/window"
)

func ExamplePlayer_Do() {
	player := window.Player{Rate: 20}
	player.Do(window.Faster)
	player.Do(window.Step)
	fmt.Println(player.Rate, player.Paused)
	// Output: 40 true
}
