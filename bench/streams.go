package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const eventsPerFile = 250_000

const (
	clickStream = `
CREATE STREAM clicks (ts TIMESTAMP, user_id INT, url STRING) WATERMARK ts DELAY OF INTERVAL 10 SECONDS
  USING json OPTIONS (path '%s', maxFilesPerTrigger 4);
CREATE TABLE users AS %s;
CREATE TABLE totals (minute TIMESTAMP, country STRING, n BIGINT)`
	users     = "SELECT int(id) AS user_id, concat('country ', id % 50) AS country FROM range(10000)"
	perMinute = "SELECT window.start AS minute, country, count(*) AS n FROM clicks JOIN users USING (user_id) " +
		"GROUP BY window(ts, '1 minute'), country"
)

// streamJob appends an aggregate of a folder to a Parquet table, and commits each million events.
// The exported fields are what frames/streams.py needs to do the same.
type streamJob struct {
	Name, Query, Users             string
	Stream, Format, Folder, Schema string
	Delay                          string
	FilesPerTrigger                int

	events      int
	definitions string
}

func streamJobs(ctx context.Context, w workspace, o options) ([]streamJob, error) {
	files := max(1, int(80*o.scale))
	clicks, err := eventFiles(o, files)
	if err != nil {
		return nil, err
	}
	p, err := paymentFiles(ctx, w, o)
	return []streamJob{{
		Name: "clicks", Query: perMinute, Users: users,
		Stream: "clicks", Format: "json", Folder: clicks, Schema: "ts TIMESTAMP, user_id INT, url STRING",
		Delay: "10 seconds", FilesPerTrigger: 4,
		events: files * eventsPerFile, definitions: fmt.Sprintf(clickStream, clicks, users),
	}, {
		Name: "payments", Query: dailyTotals, Users: users,
		Stream: "payments", Format: "parquet", Folder: p.folder, Schema: "ts TIMESTAMP, account BIGINT, amount BIGINT",
		Delay: "1 minute", FilesPerTrigger: 1,
		events: p.events, definitions: p.definitions("parquet"),
	}}, err
}

// streams times each job beside Spark's structured streaming. Both must leave the same number of rows and of events.
func streams(ctx context.Context, o options) error {
	w, err := newWorkspace(ctx, o)
	defer os.RemoveAll(w.folder)
	if err != nil {
		return err
	}
	jobs, err := streamJobs(ctx, w, o)
	if err != nil {
		return err
	}

	fmt.Printf("%-10s %12s %16s %10s %16s\n", "job", "events", "events a second", "peak MiB", "Spark's a second")
	for _, job := range jobs {
		if !o.picks(job.Name) {
			continue
		}
		seconds, peak, err := job.onMatchbook(ctx, w, o.runs)
		if err != nil {
			return err
		}
		spark, err := job.onSpark(ctx)
		if err != nil {
			return err
		}
		totals := fmt.Sprintf("%d\t%d", spark.Rows, spark.Events)
		if err := w.expect(ctx, "SELECT count(*), sum(n) FROM totals", totals); err != nil {
			return err
		}
		events := float64(job.events)
		fmt.Printf("%-10s %12d %16.0f %10d %16.0f\n", job.Name, job.events, events/seconds, peak, events/spark.Seconds)
	}
	return nil
}

// onMatchbook has a process for each run, so that its peak memory can be told.
func (job streamJob) onMatchbook(ctx context.Context, w workspace, runs int) (seconds float64, peak int64, _ error) {
	seconds = math.Inf(1)
	for range runs {
		if err := w.reset(ctx, job.definitions); err != nil {
			return 0, 0, err
		}
		command := w.command(ctx, "%stream q --once INSERT INTO totals "+job.Query)
		began := time.Now()
		if err := command.Run(); err != nil {
			return 0, 0, err
		}
		seconds = min(seconds, time.Since(began).Seconds())
		peak = max(peak, peakMiB(command))
	}
	return seconds, peak, nil
}

type sparkRun struct {
	Seconds      float64
	Rows, Events int64
}

func (job streamJob) onSpark(ctx context.Context) (run sparkRun, _ error) {
	described, err := json.Marshal(job)
	if err != nil {
		return run, err
	}
	python := exec.CommandContext(ctx, "python", "-B", filepath.Join("frames", "streams.py"))
	python.Stdin = bytes.NewReader(described)
	python.Stderr = os.Stderr
	output, err := python.Output()
	if err != nil {
		return run, err
	}
	return run, json.Unmarshal(output, &run)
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
