package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"

	pprofile "github.com/google/pprof/profile"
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
	return saveWithoutPaths(&samples)
}

// saveWithoutPaths leaves out where the program and its sources lay. The compiler goes by names and lines.
func saveWithoutPaths(samples io.Reader) error {
	p, err := pprofile.Parse(samples)
	if err != nil {
		return err
	}
	p.Mapping = nil
	for _, location := range p.Location {
		location.Mapping = nil
	}
	for _, function := range p.Function {
		function.Filename = ""
	}

	var saved bytes.Buffer
	if err := p.Write(&saved); err != nil {
		return err
	}
	return os.WriteFile(profilePath, saved.Bytes(), 0o644)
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
