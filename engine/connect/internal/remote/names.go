package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const (
	// refreshInterval is how long a refresh is trusted, since other sessions change the catalog too.
	refreshInterval = time.Minute
	// A refresh takes a call or two for each database and table, so it stops at these.
	maxListedDatabases = 50
	maxDescribedTables = 300
	concurrentCalls    = 4 // at once
)

// catalog is what is known of the names on Spark.
type catalog struct {
	latest    *refresh       // nil once a statement may have changed something
	known     *backend.Names // from the last refresh that ended well
	variables []string       // Spark has no way to list them
}

// refresh is one reading of the names. It outlasts a request for completions, so that the next finds it done.
type refresh struct {
	began time.Time
	stop  context.CancelFunc
	done  chan struct{}
	names *backend.Names
	err   error
}

// forget ends the latest refresh, and waits for that, so that nothing uses the connection afterwards.
func (c *catalog) forget() {
	if c.latest != nil {
		c.latest.stop()
		<-c.latest.done
		c.latest = nil
	}
}

func (c *catalog) noteVariable(name string) {
	if name != "" && !slices.Contains(c.variables, name) {
		c.variables = append(c.variables, name)
	}
}

// Names lists what a statement could name on Spark. Keywords, and the help on functions and settings, are
// taken from the embedded engine's names.
// If ctx has a deadline, it uses half the time, and then makes do with older names.
func (s *Session) Names(ctx context.Context, local *backend.Names) (*backend.Names, error) {
	fetched, err := s.remoteNames(ctx)
	if err != nil {
		return nil, err
	}

	names := &backend.Names{
		Databases: fetched.Databases, Tables: slices.Clone(fetched.Tables), Variables: fetched.Variables,
		Functions: local.Functions, Keywords: local.Keywords,
	}
	for _, name := range slices.Sorted(maps.Keys(s.results.byName)) {
		names.Tables = append(names.Tables, backend.Table{
			Name: name, InScope: true, Kind: backend.ResultKind, Columns: s.results.byName[name].columns,
		})
	}

	if fetched.Functions != nil {
		names.Functions = slices.Clone(fetched.Functions)
		help := map[string]backend.Function{}
		for _, f := range local.Functions {
			help[f.Name] = f
		}
		for i, f := range names.Functions {
			if described := help[f.Name]; described.Examples != nil { // built in, and not the user's own in that engine
				names.Functions[i] = described
			}
		}
	}

	for _, setting := range local.Settings {
		if strings.HasPrefix(setting.Key, "matchbook.") {
			names.Settings = append(names.Settings, setting)
			continue
		}
		at := slices.IndexFunc(fetched.Settings, func(s backend.Setting) bool { return s.Key == setting.Key })
		if at >= 0 {
			onSpark := backend.Setting{Key: setting.Key, Value: fetched.Settings[at].Value, Meaning: setting.Meaning}
			names.Settings = append(names.Settings, onSpark)
		}
	}
	return names, nil
}

func (s *Session) remoteNames(ctx context.Context) (*backend.Names, error) {
	c := &s.catalog
	if c.latest == nil || time.Since(c.latest.began) > refreshInterval {
		c.forget()
		c.latest = s.startRefresh(slices.Clone(c.variables))
	}

	var halfTime <-chan time.Time
	if deadline, ok := ctx.Deadline(); ok {
		halfTime = time.After(time.Until(deadline) / 2)
	}
	select {
	case <-c.latest.done:
		if err := c.latest.err; err != nil {
			c.forget()
			return nil, err
		}
		c.known = c.latest.names
	case <-halfTime:
	case <-ctx.Done():
		return nil, sqlerr.From(ctx.Err())
	}
	return cmp.Or(c.known, &backend.Names{}), nil
}

func (s *Session) startRefresh(variables []string) *refresh {
	ctx, stop := context.WithCancel(context.Background())
	started := &refresh{began: time.Now(), stop: stop, done: make(chan struct{}), names: &backend.Names{}}
	go func() {
		defer close(started.done)
		started.err = runConcurrently(ctx,
			func(ctx context.Context) error { return s.fetchTables(ctx, started.names) },
			func(ctx context.Context) error { return s.fetchFunctions(ctx, started.names) },
			func(ctx context.Context) error { return s.fetchState(ctx, started.names, variables) })
	}()
	return started
}

// runConcurrently runs tasks up to the first that fails. No statement is there to recover from their panics.
func runConcurrently(ctx context.Context, tasks ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentCalls)
	for _, task := range tasks {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = sqlerr.Internal(cause)
				}
			}()
			return task(ctx)
		})
	}
	return group.Wait()
}

func (s *Session) fetchFunctions(ctx context.Context, into *backend.Names) error {
	listed, err := s.run(ctx, "SHOW FUNCTIONS")
	for _, row := range listed {
		name := row[0][strings.LastIndexByte(row[0], '.')+1:]
		if name != "" && types.QuoteName(name) == name { // and no operator
			into.Functions = append(into.Functions, backend.Function{
				Name: name, Signature: name + "(...)", Doc: "A function on Spark. DESCRIBE FUNCTION tells more.",
			})
		}
	}
	return err
}

func (s *Session) fetchState(ctx context.Context, into *backend.Names, variables []string) error {
	for _, name := range variables {
		columns, err := s.columnsOf(ctx, pb.SQLRelation("SELECT system.session."+quoted(name)))
		if err == nil { // or it has been dropped
			into.Variables = append(into.Variables, types.Field{Name: name, Type: columns[0].Type})
		}
	}
	values, err := s.Settings(ctx, conf.Keys()...)
	for key, value := range values {
		into.Settings = append(into.Settings, backend.Setting{Key: key, Value: value})
	}
	return err
}

// fetchTables passes over a database or table that cannot be read, which a statement would report.
func (s *Session) fetchTables(ctx context.Context, into *backend.Names) (err error) {
	into.Tables, err = s.tablesIn(ctx, "")
	if err != nil {
		return err
	}

	databases, err := s.run(ctx, "SHOW DATABASES")
	if err != nil {
		return err
	}
	for _, row := range databases {
		into.Databases = append(into.Databases, strings.Trim(row[0], "`"))
	}

	first := into.Databases[:min(len(databases), maxListedDatabases)]
	for _, database := range append([]string{"global_temp"}, first...) {
		if !slices.ContainsFunc(into.Tables, func(t backend.Table) bool { return t.Database == database }) {
			tables, _ := s.tablesIn(ctx, database)
			tables = slices.DeleteFunc(tables, func(t backend.Table) bool { return t.Database == "" })
			into.Tables = append(into.Tables, tables...)
		}
	}

	var tasks []func(context.Context) error
	for i := range min(len(into.Tables), maxDescribedTables) {
		t := &into.Tables[i]
		tasks = append(tasks, func(ctx context.Context) error {
			t.Columns, _ = s.columnsOf(ctx, pb.SQLRelation("TABLE "+fullName(*t)))
			t.Pinned, _ = s.isCached(ctx, fullName(*t))
			return ctx.Err()
		})
	}
	return runConcurrently(ctx, tasks...)
}

// tablesIn lists the tables and views of a database, or of the current one, and the temporary views.
func (s *Session) tablesIn(ctx context.Context, database string) (tables []backend.Table, err error) {
	sql := "SHOW TABLES"
	if database != "" {
		sql += " IN " + quoted(database)
	}
	listed, err := s.run(ctx, sql)
	for _, row := range listed {
		t := backend.Table{
			Database: strings.Trim(row[0], "`"), Name: row[1], InScope: database == "", Kind: "table or view",
		}
		if row[2] == "true" {
			t.Kind = "temporary view"
		}
		if !isHidden(t.Name) {
			tables = append(tables, t)
		}
	}
	return tables, err
}

func fullName(t backend.Table) string {
	if t.Database == "" {
		return quoted(t.Name)
	}
	return quoted(t.Database, t.Name)
}
