//go:build integration

package sqlgen

import (
	"flag"
	"fmt"
	"maps"
	"testing"

	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/engine/connect"
	"matchbook/internal/sparktest"
)

var sparkAddress = flag.String("spark", "", "the sc:// address of a Spark Connect server that has Delta")

// forSmallQueries spares Spark most of its time.
var forSmallQueries = map[string]string{
	"spark.sql.shuffle.partitions":              "1",
	"spark.sql.adaptive.enabled":                "false",
	"spark.sql.autoBroadcastJoinThreshold":      "-1",
	"spark.sql.codegen.wholeStage":              "false",
	"spark.sql.codegen.factoryMode":             "NO_CODEGEN",
	"spark.sql.legacy.storeAnalyzedPlanForView": "true",
	"spark.sql.lightweightPlanChangeValidation": "false",
	"spark.sql.maxPlanStringLength":             "0",
}

func openOnSpark(t *testing.T, address string, w *World) backend.Backend {
	local, err := engine.NewSession(nil)
	if err != nil {
		t.Fatal(err)
	}
	settings := w.Settings()
	maps.Copy(settings, forSmallQueries)
	spark, err := connect.NewSwitch(local, settings, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(spark.Close)
	for _, table := range w.Tables {
		execute(t, spark, backend.Request{SQL: table.CreateView()})
	}
	return spark
}

func TestQueriesAnswerAsOnSpark(t *testing.T) {
	counts := newTally(t)
	address := *sparkAddress
	if address == "" {
		address = "sc://" + sparktest.Start(t, "local[1]", sparktest.WithDelta(t)...).Endpoint
	}

	for w, numbers := range worlds(40, 500) {
		t.Run(fmt.Sprint("seed ", w.seed), func(t *testing.T) {
			w.SparesSpark = true
			sessions := []backend.Backend{open(t, w, inParquet), open(t, w, inDelta)}
			spark := openOnSpark(t, address, w)
			for _, number := range numbers {
				q := statement(w, number, 40)
				ours := sessions[number/4%2]
				compare := func() (verdict, outcome, outcome) {
					prepare(t, ours, q, false)
					prepare(t, spark, q, false)
					got, want := ask(t, ours, q), ask(t, spark, q)
					if want.err != nil && !want.failedOnData() && (got.err == nil || got.failedOnData()) {
						return verdict("Spark raises " + want.err.Class), got, want
					}
					return judge(q, got, want), got, want
				}

				v, _, want := compare()
				if want.err != nil && !want.failedOnData() {
					t.Logf("Spark refuses %s\n%.300v", q, want.err)
				}
				counts[v]++
				if v.isFault() {
					report(t, fmt.Sprintf("-seed %d -only %d", w.seed, number), q, v, compare)
				}
			}
		})
	}
}
