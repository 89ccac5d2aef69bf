// Command bench times Matchbook and DuckDB, turn by turn, on the same files. It is a module of
// its own, so that DuckDB, which needs cgo, stays out of Matchbook.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// options are the flags that every suite honours.
type options struct {
	scale    float64
	runs     int
	cached   bool
	data     string
	settings map[string]string
	only     []string
	alone    bool // DuckDB does not run, and nothing is reported
}

// picks reports whether the query or case of that name is to run.
func (o options) picks(name string) bool { return len(o.only) == 0 || slices.Contains(o.only, name) }

var suites = map[string]func(context.Context, options) error{
	"csv":      compareCSV,
	"delta":    delta,
	"tpch":     func(ctx context.Context, o options) error { return compare(ctx, o, tpchQueries) },
	"everyday": func(ctx context.Context, o options) error { return compare(ctx, o, everydayQueries) },
	"latency":  latency,
	"nested":   nested,
	"orc":      orc,
	"growth":   growth,
	"profile":  profile,
	"pyspark":  pyspark,
	"soak":     soak,
	"stores":   stores,
	"streams":  streams,
}

func main() {
	cache, _ := os.UserCacheDir()
	o := options{settings: map[string]string{}}
	flag.Float64Var(&o.scale, "scale", 1, "the scale of the data: TPC-H's, or millions of bookings")
	flag.IntVar(&o.runs, "runs", 3, "how often each query runs; the best time counts")
	flag.BoolVar(&o.cached, "cached", false, "read tables that are in memory, and not Parquet files")
	flag.StringVar(&o.data, "data", filepath.Join(cache, "matchbook-bench"), "where generated data is kept")
	flag.Func("conf", "a `KEY=VALUE` setting for Matchbook", func(pair string) error {
		key, value, _ := strings.Cut(pair, "=")
		o.settings[key] = value
		return nil
	})
	flag.Usage = func() {
		names := strings.Join(slices.Sorted(maps.Keys(suites)), "|")
		fmt.Fprintf(os.Stderr, "Usage: go run . [flags] %s [QUERY...]\n", names)
		flag.PrintDefaults()
	}

	flag.Parse()
	suite := suites[flag.Arg(0)]
	if suite == nil {
		flag.Usage()
		os.Exit(2)
	}

	o.only = flag.Args()[1:]
	if err := suite(context.Background(), o); err != nil {
		log.Fatal(err)
	}
}
