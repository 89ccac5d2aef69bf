//go:build integration

package stream_test

import (
	"testing"

	"matchbook/internal/cloudtest"
)

func TestTablesInTheEmulatorsOfAzureAndGoogle(t *testing.T) {
	cloudtest.Isolate(t)
	for _, server := range []cloudtest.Server{cloudtest.StartAzurite(t), cloudtest.StartGoogle(t)} {
		for _, format := range []string{"delta", "parquet", "csv"} {
			u := newUser(t, t.TempDir())
			for key, value := range server.Settings {
				u.sql("SET " + key + "=" + value)
			}
			u.sql("CREATE TABLE t (n INT) USING "+format+" LOCATION '"+server.Root+"/"+format+"'",
				"CREATE TABLE out (n INT)")
			u.once(loadT)
			u.sql("INSERT INTO t VALUES (1)")
			u.once(loadT)
			u.sql("INSERT INTO t VALUES (2)")
			u.once(loadT)
			u.equal(u.loaded(), "1 2")
		}
	}
}
