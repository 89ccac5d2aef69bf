package save_test

import (
	"errors"
	"slices"
	"testing"

	"matchbook/engine/internal/command"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
	"matchbook/internal/cloudtest"
)

func TestSavingToABucket(t *testing.T) {
	bucket := cloudtest.StartFake(t)
	writer := sqltest.Open(t, sqltest.Condition{}) // which knows the bucket only by the options of each write
	for _, c := range []struct {
		folder, format string
		mode           statement.SaveMode
		class          string
	}{
		{"a", "json", statement.ErrorIfExists, ""},
		{"a", "json", statement.ErrorIfExists, "PATH_ALREADY_EXISTS"},
		{"a", "json", statement.Ignore, ""},
		{"a", "json", statement.Append, ""},
		{"a", "json", statement.Overwrite, sqlerr.NotImplementedClass},
		{"b", "json", statement.Overwrite, ""},
		{"c", "delta", statement.Append, sqlerr.NotImplementedClass},
	} {
		scope := writer.Begin(t.Context())
		rows, err := scope.Parser().Query("SELECT 1 AS n")
		if err != nil {
			t.Fatal(err)
		}
		storage := statement.Storage{Format: c.format, Location: bucket.Root + "/" + c.folder, Options: bucket.Settings}
		_, err = command.Runner{Scope: scope}.Run(&statement.Save{Mode: c.mode, Storage: storage, Query: rows})
		if c.class == "" && err != nil || c.class != "" && !errors.Is(err, &sqlerr.Error{Class: c.class}) {
			t.Errorf("%v: got %v", c, err)
		}
	}

	if keys := bucket.Keys(); !slices.Contains(keys, "a/_SUCCESS") || !slices.Contains(keys, "b/_SUCCESS") {
		t.Errorf("a mark is missing among %q", keys)
	}
	both := &plan.Files{Format: "json", Paths: []string{bucket.Root + "/a", bucket.Root + "/b"}}
	read := &plan.UnresolvedRelation{Files: both, Options: bucket.Settings}
	if rows, err := writer.Begin(t.Context()).NewExecution(read).Rows(10); len(rows) != 3 || err != nil {
		t.Errorf("got %v and %v, want three rows", rows, err)
	}
}
