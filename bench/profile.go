package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime/pprof"
)

// profilePath is where go build looks for the profile that guides it.
var profilePath = filepath.Join("..", "cmd", "matchbook", "default.pgo")

// profile runs mixed work in Matchbook alone, and saves its CPU profile for the compiler.
func profile(ctx context.Context, o options) error {
	// Generating the data is no part of it.
	if _, err := tpchFiles(ctx, o); err != nil {
		return err
	}
	if _, err := bookingFiles(ctx, o); err != nil {
		return err
	}

	var samples bytes.Buffer
	if err := pprof.StartCPUProfile(&samples); err != nil {
		return err
	}
	o.alone = true
	err := mixedWork(ctx, o)
	pprof.StopCPUProfile()
	if err != nil {
		return err
	}
	return os.WriteFile(profilePath, samples.Bytes(), 0o644)
}

func mixedWork(ctx context.Context, o options) error {
	if err := compare(ctx, o, tpchQueries); err != nil {
		return err
	}
	if err := compare(ctx, o, everydayQueries); err != nil {
		return err
	}
	return compareNested(ctx, o)
}
