package conf

import (
	"slices"
	"strings"
	"testing"

	"matchbook/engine/sqlerr"
)

func launched(t *testing.T, values map[string]string) *Settings {
	t.Helper()
	s, err := New(values)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestValuesAreParsed(t *testing.T) {
	s := launched(t, map[string]string{
		"matchbook.memory.limit":               "2G",
		"spark.sql.autoBroadcastJoinThreshold": "-1",
		"spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.ConstantFolding, " +
			"ColumnPruning",
	})
	if s.MemoryLimit != 2<<30 || s.BroadcastThreshold != -1 ||
		!slices.Equal(s.ExcludedRules, []string{"ConstantFolding", "ColumnPruning"}) {
		t.Errorf("got %+v", s.Options)
	}
}

func TestBadValueChangesNothing(t *testing.T) {
	s := launched(t, nil)
	for key, class := range map[string]string{
		"matchbook.display.rows":     "INVALID_CONF_VALUE.TYPE_MISMATCH",
		"spark.sql.ansi.enabled":     "INVALID_CONF_VALUE.TYPE_MISMATCH",
		"spark.sql.session.timeZone": "INVALID_CONF_VALUE.TIME_ZONE",
		"matchbook.display.row":      "SQL_CONF_NOT_FOUND",
	} {
		if _, err := s.Set(key, "many"); err == nil || sqlerr.From(err).Class != class {
			t.Errorf("%s: got %v, want %s", key, err, class)
		}
	}
	if len(s.Changed()) > 0 || s.DisplayRows != 25 || !s.ANSI {
		t.Errorf("the settings changed: %+v", s)
	}
}

func TestResetReturnsToLaunch(t *testing.T) {
	s := launched(t, map[string]string{"matchbook.display.rows": "7"})
	if _, err := s.Set("matchbook.display.rows", "9"); err != nil || s.DisplayRows != 9 {
		t.Fatalf("got %d rows, %v", s.DisplayRows, err)
	}
	if err := s.Reset("matchbook.display.rows"); err != nil || s.DisplayRows != 7 {
		t.Errorf("got %d rows, %v", s.DisplayRows, err)
	}
}

func TestASettingThatWouldChangeAnswersIsRefused(t *testing.T) {
	for key, value := range map[string]string{
		"spark.sql.timestampType": "TIMESTAMP_NTZ", "spark.sql.decimalOperations.allowPrecisionLoss": "false",
		"spark.sql.legacy.ctePrecedencePolicy": "LEGACY", "spark.sql.parser.escapedStringLiterals": "TRUE",
	} {
		s := launched(t, nil)
		_, bySet := s.Set(key, value)
		_, atLaunch := New(map[string]string{key: value})
		for _, err := range []error{bySet, atLaunch} {
			if err == nil || !strings.Contains(err.Error(), "NOT_IMPLEMENTED") || len(s.Changed()) > 0 {
				t.Errorf("%s: got %v", key, err)
			}
		}
	}
}

func TestOnlySettingsThatAreNotActedOnWarn(t *testing.T) {
	for key, warns := range map[string]bool{
		"spark.sql.legacy.allowHashOnMapType": true, "spark.sql.legacy.sizeOfNull": false,
		"spark.sql.ansi.enabled": false, "spark.sql.shuffle.partitions": false,
	} {
		if warning, err := launched(t, nil).Set(key, "true"); err != nil || (warning != "") != warns {
			t.Errorf("%s: got %q, %v", key, warning, err)
		}
	}
}

func TestExpand(t *testing.T) {
	s := launched(t, map[string]string{"hivevar:n": "5", "twice": "${n}${hivevar:n}", "loop": "${loop}"})
	if got, err := s.Expand("${twice}|${unset}|${other:n}"); got != "55||${other:n}" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := s.Expand("${loop}"); err == nil {
		t.Error("a setting that refers to itself was expanded")
	}
}
