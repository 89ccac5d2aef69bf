//go:build !windows

package kernel

import (
	"context"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
)

const launcherPoll = 250 * time.Millisecond

// watchLauncher calls orphaned if the process that started the kernel dies,
// which would otherwise leave it running for ever.
func watchLauncher(ctx context.Context, orphaned func()) {
	pid, err := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	if err != nil || pid <= 1 {
		return
	}
	launcher, err := os.FindProcess(pid)
	if err != nil {
		return
	}

	// A dead parent that nobody has waited for still takes signals, but its children are adopted at once.
	isParent := os.Getppid() == pid
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(launcherPoll):
		}
		if isParent && os.Getppid() != pid || errors.Is(launcher.Signal(syscall.Signal(0)), os.ErrProcessDone) {
			orphaned()
		}
	}
}
