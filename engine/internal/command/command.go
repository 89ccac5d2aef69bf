// Package command carries out statements: it runs queries, and changes and describes the catalog.
package command

import (
	"fmt"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// The most of a result that is kept as rows. A larger one is kept as its query.
const (
	KeptRows  = 100_000
	keptBytes = 64 << 20
)

// Outcome is what a statement gives: Rows, or else a Confirmation.
type Outcome struct {
	Rows         *source.Memory
	Partial      bool // the query stopped early
	Style        backend.Style
	Explanation  *backend.Explanation
	Confirmation string
	Live         *backend.Result // of a query that goes on in the background, in place of all else

	IsQuery bool
	Query   *catalog.View // what computes Rows again; nil if nothing can
}

// TooLarge reports whether rows are past what is kept of a result.
func TooLarge(rows int, bytes int64) bool { return rows > KeptRows || bytes > keptBytes }

// Runner carries out one statement.
type Runner struct {
	*query.Scope
	// Preview lets a query stop once its result is too large to keep.
	Preview bool

	depth int // of EXECUTE IMMEDIATE
}

// Run carries out a statement.
func (r Runner) Run(s statement.Statement) (*Outcome, error) {
	if err := r.Context.Err(); err != nil {
		return nil, err
	}
	if err := r.Catalog.Recover(); err != nil {
		return nil, err
	}
	switch s := s.(type) {
	case *statement.Query:
		return r.query(s)
	case *statement.Explain:
		return r.explain(s)
	case *statement.Set:
		return r.set(s)
	case *statement.Reset:
		return r.reset(s)

	case *statement.Insert:
		return r.insert(s)
	case *statement.MultiInsert:
		return r.multiInsert(s)
	case *statement.InsertDirectory:
		return r.insertDirectory(s)
	case *statement.TableOperation:
		return r.tableOperation(s)
	case *statement.Delete:
		return r.tableOperation(&statement.TableOperation{Table: s.Target.Table, Operation: "DELETE"})
	case *statement.Update:
		return r.tableOperation(&statement.TableOperation{Table: s.Target.Table, Operation: "UPDATE"})
	case *statement.Merge:
		return r.tableOperation(&statement.TableOperation{Table: s.Target.Table, Operation: "MERGE INTO"})

	case *statement.CacheTable:
		return r.cacheTable(s)
	case *statement.UncacheTable:
		return r.uncacheTable(s)
	case *statement.ClearCache:
		return r.clearCache()
	case *statement.RefreshTable:
		return r.refreshTable(s)
	case *statement.RefreshPath:
		return confirm("Files are listed afresh by every query")

	case *statement.Block:
		return r.script(s)
	case *statement.ExecuteImmediate:
		return r.executeImmediate(s)
	case *statement.DeclareVariable:
		return r.declareVariable(s)
	case *statement.SetVariable:
		return r.setVariable(s)
	case *statement.DropVariable:
		return r.dropVariable(s)
	default:
		return r.define(s)
	}
}

// define carries out the statements that change the catalog.
func (r Runner) define(s statement.Statement) (*Outcome, error) {
	if editsCatalog(s) {
		release, err := r.Catalog.Lock()
		if err != nil {
			return nil, err
		}
		defer release()
	}
	switch s := s.(type) {
	case *statement.Use:
		return r.use(s)
	case *statement.UseCatalog:
		return r.setCatalog(s)
	case *statement.CreateDatabase:
		return r.createDatabase(s)
	case *statement.AlterDatabase:
		return r.alterDatabase(s)
	case *statement.DropDatabase:
		return r.dropDatabase(s)

	case *statement.CreateTable:
		return r.createTable(s)
	case *statement.AlterTable:
		return r.alterTable(s)
	case *statement.TruncateTable:
		return r.truncateTable(s)
	case *statement.RepairTable:
		return r.repairTable(s)
	case *statement.AnalyzeTable:
		return r.analyzeTable(s)
	case *statement.AnalyzeTables:
		return r.analyzeTables(s)
	case *statement.CommentOn:
		return r.commentOn(s)
	case *statement.DropTable:
		return r.drop(s.Table, false, s.IfExists)

	case *statement.CreateView:
		return r.createView(s)
	case *statement.CreateSourceView:
		return r.createSourceView(s)
	case *statement.AlterViewQuery:
		return r.alterViewQuery(s)
	case *statement.DropView:
		return r.drop(s.View, true, s.IfExists)

	case *statement.CreateStream:
		return r.createStream(s)
	case *statement.AlterStream:
		return r.alterStream(s)
	case *statement.DropStream:
		return r.dropStream(s)

	case *statement.CreateFunction:
		return r.createFunction(s)
	case *statement.RefreshFunction:
		return r.refreshFunction(s)
	case *statement.DropFunction:
		return r.dropFunction(s)
	default:
		return r.inspect(s)
	}
}

// editsCatalog reports whether a statement reads definitions and soon writes them, which two kernels
// must not do at once. Those that run a query in between lock the catalog only for their last step.
func editsCatalog(s statement.Statement) bool {
	switch s.(type) {
	case *statement.CreateDatabase, *statement.AlterDatabase, *statement.DropDatabase,
		*statement.AlterTable, *statement.CommentOn, *statement.DropTable,
		*statement.CreateView, *statement.AlterViewQuery, *statement.DropView,
		*statement.CreateFunction, *statement.DropFunction:
		return true
	default:
		return false
	}
}

// inspect carries out SHOW and DESCRIBE.
func (r Runner) inspect(s statement.Statement) (*Outcome, error) {
	switch s := s.(type) {
	case *statement.ShowCatalogs:
		return column("catalog", matching(s.Pattern, []string{catalog.SessionCatalog})), nil
	case *statement.ShowCurrentDatabase:
		return table(text("catalog", "namespace"), [][]any{{catalog.SessionCatalog, r.Catalog.Current}}), nil
	case *statement.ShowDatabases:
		return r.showDatabases(s)
	case *statement.ShowTables:
		return r.showTables(s)
	case *statement.ShowStreams:
		return r.showStreams(s)
	case *statement.ShowViews:
		return r.showViews(s)
	case *statement.ShowTableExtended:
		return r.showTableExtended(s)
	case *statement.ShowProperties:
		return r.showProperties(s)
	case *statement.ShowColumns:
		return r.showColumns(s)
	case *statement.ShowPartitions:
		return r.showPartitions(s)
	case *statement.ShowFunctions:
		return r.showFunctions(s)
	case *statement.ShowCreateTable:
		return r.showCreateTable(s)
	case *statement.DescribeDatabase:
		return r.describeDatabase(s)
	case *statement.DescribeTable:
		return r.describeTable(s)
	case *statement.DescribeQuery:
		return r.describeQuery(s)
	case *statement.DescribeFunction:
		return r.describeFunction(s)
	default:
		return nil, sqlerr.NotImplemented("this statement").At(s.Span())
	}
}

func (r Runner) query(s *statement.Query) (*Outcome, error) {
	x := r.NewExecution(s.Plan)
	account := r.Memory.Open()
	defer account.Close()
	outcome := &Outcome{IsQuery: true}
	var err error
	outcome.Rows, err = x.Collect(account, func(rows int, bytes int64) bool {
		outcome.Partial = r.Preview && (TooLarge(rows, bytes) || bytes > r.Settings.MemoryLimit/2)
		return outcome.Partial
	})
	if r.Variables.IsSession() {
		outcome.Query = &catalog.View{Body: r.Define(s.Span().Fragment(), s.Plan, x.Uses)}
	}
	return outcome, err
}

func confirm(format string, args ...any) (*Outcome, error) {
	return &Outcome{Confirmation: fmt.Sprintf(format, args...)}, nil
}

// confirmUnless is confirm for a statement whose last act had the outcome err.
func confirmUnless(err error, format string, args ...any) (*Outcome, error) {
	if err != nil {
		return nil, err
	}
	return confirm(format, args...)
}

// text returns columns of strings.
func text(names ...string) []types.Field {
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: types.String, Nullable: true}
	}
	return fields
}

func table(columns []types.Field, rows [][]any) *Outcome {
	batch := vec.BatchOf(plan.Types(new(plan.IDs).Attributes(columns)), rows)
	return &Outcome{Rows: source.NewMemory(columns, []*vec.Batch{batch})}
}

func column(name string, values []string) *Outcome {
	rows := make([][]any, len(values))
	for i, value := range values {
		rows[i] = []any{value}
	}
	return table(text(name), rows)
}

// repeated returns a name that is in names twice, letter case aside unless the session minds it.
func (r Runner) repeated(names []string) (string, bool) {
	seen := map[string]bool{}
	for _, name := range names {
		key := name
		if !r.Settings.CaseSensitive {
			key = strings.ToLower(name)
		}
		if seen[key] {
			return name, true
		}
		seen[key] = true
	}
	return "", false
}

func (r Runner) checkDistinct(columns []string) error {
	if name, ok := r.repeated(columns); ok {
		return sqlerr.New("COLUMN_ALREADY_EXISTS", "There are two columns named `%s`.", name).WithHint("Rename one of them.")
	}
	return nil
}
