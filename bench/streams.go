package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const eventsPerFile = 250_000

// windowedJoin ends with the number of events that its windows hold.
const windowedJoin = `
CREATE OR REPLACE STREAM clicks (ts TIMESTAMP, user_id INT, url STRING) WATERMARK ts DELAY OF INTERVAL 10 SECONDS
  USING json OPTIONS (path '%s', maxFilesPerTrigger 4);
CREATE TABLE IF NOT EXISTS users AS
  SELECT int(id) AS user_id, concat('country ', id %% 50) AS country FROM range(10000);
%%stream per_minute --once
SELECT window(ts, '1 minute') AS w, country, count(*) AS n FROM clicks JOIN users USING (user_id) GROUP BY ALL;
SELECT sum(n) FROM per_minute`

// streams takes JSON events from files through a join and a window, and then ten times as many.
// Each run is a process of its own, so that its peak memory can be told.
func streams(ctx context.Context, o options) error {
	folder, err := os.MkdirTemp("", "matchbook-streams")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := buildInto(ctx, folder); err != nil {
		return err
	}

	fmt.Printf("%12s %16s %12s\n", "events", "events a second", "peak MiB")
	for _, times := range []float64{1, 10} {
		files := max(1, int(8*o.scale*times))
		events, err := eventFiles(o, files)
		if err != nil {
			return err
		}

		best := time.Duration(1<<63 - 1)
		peak := int64(0)
		for range o.runs {
			script := fmt.Sprintf(windowedJoin, events)
			command := exec.CommandContext(ctx, filepath.Join(folder, "matchbook"), "sql", "-e", script)
			for key, value := range o.settings {
				command.Args = append(command.Args, "--conf", key+"="+value)
			}
			command.Dir = folder
			command.Stderr = os.Stderr

			began := time.Now()
			output, err := command.Output()
			if err != nil {
				return err
			}
			if want := fmt.Sprintf("\n%d\n", files*eventsPerFile); !strings.HasSuffix(string(output), want) {
				return fmt.Errorf("the windows do not hold %s events", strings.TrimSpace(want))
			}
			best = min(best, time.Since(began))
			peak = max(peak, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
		}
		fmt.Printf("%12d %16.0f %12d\n", files*eventsPerFile, float64(files*eventsPerFile)/best.Seconds(), peak)
	}
	return nil
}

// eventFiles returns a folder of so many files, and writes them the first time.
// There are a thousand events to a second.
func eventFiles(o options, files int) (string, error) {
	folder, err := filepath.Abs(filepath.Join(o.data, fmt.Sprint("events-", files)))
	if _, missing := os.Stat(folder); err != nil || missing == nil {
		return folder, err
	}

	draft := folder + ".draft"
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return "", err
	}

	var lines []byte
	for file := range files {
		lines = lines[:0]
		for i := file * eventsPerFile; i < (file+1)*eventsPerFile; i++ {
			instant := time.UnixMilli(1_750_000_000_000 + int64(i)).UTC()
			lines = instant.AppendFormat(append(lines, `{"ts":"`...), "2006-01-02T15:04:05.000Z")
			lines = fmt.Appendf(lines, `","user_id":%d,"url":"/products/%d"}`+"\n", i*7919%10_000, i%977)
		}
		if err := os.WriteFile(filepath.Join(draft, fmt.Sprintf("%05d.json", file)), lines, 0o666); err != nil {
			return "", err
		}
	}
	return folder, os.Rename(draft, folder)
}
