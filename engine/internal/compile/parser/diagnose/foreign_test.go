package diagnose_test

import (
	"testing"

	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/parser/diagnose"
	"matchbook/engine/sqlerr"
)

func TestWhatIsForeignIsLackingAndWhatIsOfferedRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	session, err := engine.NewSession(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	classOf := func(sql string) string {
		if _, err := session.Execute(t.Context(), backend.Request{SQL: sql}); err != nil {
			return sqlerr.From(err).Class
		}
		return ""
	}
	check := func(foreign, class, offered string) {
		if got := classOf(foreign); got != class {
			t.Errorf("%s gives %q, want %s", foreign, got, class)
		}
		if got := classOf(offered); got != "" {
			t.Errorf("%s gives %s", offered, got)
		}
	}

	const noRows = " FROM (SELECT 1.5 value, '' text, now() time, array('') items) WHERE false"
	for name, call := range diagnose.ForeignFunctions {
		check("SELECT "+name+"()", "UNRESOLVED_ROUTINE", "SELECT "+call+noRows)
	}
	for name, call := range diagnose.ForeignTableFunctions {
		check("FROM "+name+"()", "UNRESOLVABLE_TABLE_VALUED_FUNCTION", "FROM "+call)
	}
	for name, own := range diagnose.ForeignTypes {
		check("SELECT NULL::"+name, "UNSUPPORTED_DATATYPE", "SELECT NULL::"+own)
	}
}
