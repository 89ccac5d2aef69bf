package kernel

import (
	"context"
	"os"
	"strconv"
	"syscall"
)

const launcherPollMilliseconds = 250

// watchLauncher calls orphaned if the process that started the kernel dies.
// On Windows, Jupyter's variable holds an inherited handle of that process, and not its id.
func watchLauncher(ctx context.Context, orphaned func()) {
	handle, err := strconv.ParseUint(os.Getenv("JPY_PARENT_PID"), 10, 64)
	if err != nil || handle == 0 {
		return
	}
	for ctx.Err() == nil {
		event, err := syscall.WaitForSingleObject(syscall.Handle(handle), launcherPollMilliseconds)
		if err != nil {
			return
		}
		if event == syscall.WAIT_OBJECT_0 {
			orphaned()
		}
	}
}
