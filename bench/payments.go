package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// At scale 1, each file has a million payments. Every account comes once in ten files.
const paymentFileCount = 100

const paymentStream = `
CREATE STREAM payments (ts TIMESTAMP, account BIGINT, amount BIGINT) WATERMARK ts DELAY OF INTERVAL 1 MINUTE
  USING parquet OPTIONS (path '%s', maxFilesPerTrigger 1);
CREATE TABLE totals (account BIGINT, n BIGINT, amount BIGINT) USING %s`

// wrongTotals counts the keys whose totals are not those of a batch query, and the keys that there are.
const wrongTotals = `
SELECT count_if(t.n IS DISTINCT FROM e.n OR t.amount IS DISTINCT FROM e.amount), count(*)
FROM totals t FULL JOIN (
  SELECT account, count(*) AS n, sum(amount) AS amount FROM parquet.` + "`%s`" + ` WHERE amount > 0 GROUP BY account
) e USING (account)`

const dailyTotals = "SELECT account, count(*) AS n, sum(amount) AS amount FROM payments " +
	"GROUP BY window(ts, '1 day'), account"

// payments is a folder of events, with a file for each batch. A last file has one event that closes the day.
type payments struct {
	folder       string
	events, keys int
}

func paymentFiles(ctx context.Context, w workspace, o options) (payments, error) {
	perFile := int(1e6 * o.scale)
	p := payments{events: paymentFileCount * perFile, keys: 10 * perFile}
	var err error
	p.folder, err = filepath.Abs(filepath.Join(o.data, fmt.Sprint("payments-", p.events)))
	if _, missing := os.Stat(p.folder); err != nil || missing == nil {
		return p, err
	}

	draft := p.folder + ".draft"
	var script strings.Builder
	for file := range paymentFileCount {
		fmt.Fprintf(&script, "%%export '%s/%03d.parquet' SELECT timestamp_micros(1750032000000000 + id * 500) AS ts, "+
			"id * 7919 %% %d AS account, 1 + id %% 997 AS amount FROM range(%d, %d);\n",
			draft, file, p.keys, file*perFile, (file+1)*perFile)
	}
	fmt.Fprintf(&script, "%%export '%s/last.parquet' "+
		"SELECT TIMESTAMP '2026-01-01' AS ts, 0L AS account, 0L AS amount", draft)
	if err := os.RemoveAll(draft); err != nil {
		return p, err
	}
	if err := w.command(ctx, script.String()).Run(); err != nil {
		return p, err
	}
	return p, os.Rename(draft, p.folder)
}

// definitions create the stream, and the table for its totals.
func (p payments) definitions(format string) string {
	return fmt.Sprintf(paymentStream, p.folder, format)
}

func (p payments) check(ctx context.Context, w workspace) error {
	return w.expect(ctx, fmt.Sprintf(wrongTotals, p.folder), fmt.Sprintf("0\t%d", p.keys))
}
