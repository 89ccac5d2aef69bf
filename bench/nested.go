package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	//go:embed bookings.sql
	bookingsScript string
	//go:embed nested.sql
	nestedQueries string
)

// nested runs queries over structs, arrays, maps and text, and then the cases of growth.
func nested(ctx context.Context, o options) error {
	if err := compareNested(ctx, o); err != nil {
		return err
	}
	fmt.Println()
	return growth(ctx, o)
}

func compareNested(ctx context.Context, o options) error {
	folder, err := bookingFiles(ctx, o)
	if err != nil {
		return err
	}
	out, err := os.MkdirTemp("", "matchbook-nested")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out)

	o.settings["spark.sql.session.timeZone"] = "UTC"
	c, err := newContest(o)
	if err != nil {
		return err
	}
	defer c.duck.Close()
	for _, table := range []string{"bookings", "members", "tiers"} {
		if err := c.addTable(ctx, filepath.Join(folder, table+".parquet")); err != nil {
			return err
		}
	}

	// Each engine writes to a folder of its own, and reads from it in the check.
	ours, theirs := filepath.Join(out, "matchbook"), out
	queries := parseQueries(strings.ReplaceAll(nestedQueries, "{folder}", folder))
	for i, q := range queries {
		queries[i].run = q.run.writingTo(ours, theirs)
		queries[i].check = q.check.writingTo(ours, theirs)
	}
	c.checksValues = true
	return c.race(ctx, queries)
}

// bookingFiles returns the folder of the suite's data, and generates it the first time.
func bookingFiles(ctx context.Context, o options) (string, error) {
	folder := filepath.Join(o.data, fmt.Sprint("bookings-", o.scale))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	unfinished := folder + ".unfinished"
	if err := os.MkdirAll(unfinished, 0o755); err != nil {
		return "", err
	}
	d, err := openDuck()
	if err != nil {
		return "", err
	}
	defer d.Close()
	rows := strconv.Itoa(int(o.scale * 1e6))
	script := strings.NewReplacer("{rows}", rows, "{folder}", unfinished).Replace(bookingsScript)
	if _, err := d.ExecContext(ctx, script); err != nil {
		return "", err
	}
	return folder, os.Rename(unfinished, folder)
}
