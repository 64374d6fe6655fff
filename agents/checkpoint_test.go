package agents

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestADeadlineGivesUpAtMostAMinute(t *testing.T) {
	for unsaved, cause := range map[time.Duration]error{time.Second: ErrNoTime, 58 * time.Second: ErrNoTime, time.Minute: nil} {
		synctest.Test(t, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			var c Checkpoint
			c.safeAt.Store(new(time.Now()))
			deadline, cancel := c.Deadline(ctx, time.Second)
			defer cancel()
			time.Sleep(unsaved)
			interrupt()
			time.Sleep(time.Second - 1)
			require.NoError(t, deadline.Err())
			time.Sleep(time.Hour)
			require.Equal(t, cause, context.Cause(deadline))
		})
	}
}
