package session

import (
	"cmp"
	"context"
	"strings"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command/inspect"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// Names lists what a statement could name now. It reads the current catalog, and no table's rows.
func (s *Session) Names(ctx context.Context) (*backend.Names, error) {
	if s.isClosed {
		return nil, errClosed
	}
	s.keepLiveResults()
	limited, cancel := context.WithTimeout(ctx, lookupBudget)
	defer cancel()
	databases := s.databases(limited)
	tables, err := s.tables(ctx, limited, databases)
	if err != nil {
		return nil, sqlerr.From(err)
	}
	functions, err := s.functions(ctx)
	if err != nil {
		return nil, sqlerr.From(err)
	}
	return &backend.Names{
		Catalogs:  s.Catalog.Names(),
		Databases: databases,
		Tables:    tables,
		Functions: functions,
		Variables: s.SessionVariables.Fields(),
		Settings:  slice.Map(conf.Keys(), s.setting),
		Rules:     optionalRules(),
		Keywords:  syntax.Keywords(),
		Remote:    remoteNames(s.Stores()),
	}, nil
}

// remoteNames offers one page of a folder, and nothing of one that cannot be listed.
func remoteNames(stores store.Router) func(ctx context.Context, folder, prefix string) []string {
	const onePage = 1000
	return func(ctx context.Context, folder, prefix string) (names []string) {
		path, err := stores.Resolve(folder)
		if err != nil || !stores.IsRemote(path) {
			return nil
		}
		s, _ := stores.Of(path)
		entries, _ := s.(store.Remote).Peek(ctx, path, prefix, onePage)
		for _, entry := range entries {
			if entry.IsFolder {
				names = append(names, entry.Name()+"/")
			} else {
				names = append(names, entry.Name())
			}
		}
		return names
	}
}

// lookupBudget is how long completion waits for a catalog's server, and for the logs that hold tables' columns.
const lookupBudget = time.Second

// databases returns those of the current catalog, as far as they can be listed, with the current one among them.
func (s *Session) databases(ctx context.Context) []string {
	current := s.Catalog.Current
	names, _ := s.Catalog.Databases(ctx, current.Catalog) // without them, the rest can still be completed
	if !s.isServed(ctx, current.Catalog) || current.Database == "" {
		return names
	}
	others := slice.Keep(names, func(name string) bool { return name != current.Database })
	return append([]string{current.Database}, others...) // first, so that the budget goes to it
}

// isServed reports whether a catalog is another program's.
func (s *Session) isServed(ctx context.Context, name string) bool {
	_, err := s.Catalog.Edit(ctx, name)
	return err != nil && s.Catalog.IsDeclared(name)
}

// tables uses the limited context for whatever completion can do without.
func (s *Session) tables(ctx, limited context.Context, databases []string) (all []backend.Table, err error) {
	scope := s.Begin(limited)
	namespaces := []catalog.Namespace{{}, {Database: catalog.GlobalTemporary}}
	for _, name := range databases {
		namespaces = append(namespaces, catalog.Namespace{Catalog: s.Catalog.Current.Catalog, Database: name})
	}
	for _, namespace := range namespaces {
		var tables []*catalog.Table
		if s.isServed(ctx, namespace.Catalog) {
			tables, _ = s.Catalog.Tables.All(limited, namespace) // a server may be slow, or deny it
		} else {
			tables, err = s.Catalog.Tables.All(ctx, namespace)
		}
		if err != nil {
			return nil, err
		}
		for _, t := range tables {
			all = append(all, s.describeTable(t.Name.Object, withColumns(scope, t)))
		}
		streams, err := s.Catalog.Streams.All(ctx, namespace)
		if err != nil {
			return nil, err
		}
		all = append(all, slice.Map(streams, s.describeStream)...)
	}
	for _, name := range s.Catalog.Results.Names() {
		all = append(all, s.describeTable(name, s.Catalog.Results.Get(name)))
	}
	return all, nil
}

// withColumns returns a table with what its log defines, if it has one that can be read.
func withColumns(scope *query.Scope, t *catalog.Table) *catalog.Table {
	completed := *t
	if t.Columns != nil || scope.Context.Err() != nil || scope.ReadLog(&completed) != nil {
		return t
	}
	return &completed
}

func (s *Session) describeTable(name string, t *catalog.Table) backend.Table {
	return backend.Table{
		Database: t.Name.Database,
		Name:     name,
		Kind:     kindOf(t),
		InScope:  t.Name.Database == "" || t.Name.Namespace() == s.Catalog.Current,
		Columns:  catalog.Fields(t.Columns),
		Comment:  t.Comment,
		Pinned:   s.Cache.Find(t.Name.Parts()) != nil,
	}
}

func kindOf(t *catalog.Table) string {
	switch {
	case t.IsResult():
		return backend.ResultKind
	case t.Name.IsTemporary():
		return "temporary view"
	case t.IsView():
		return "view"
	default:
		return t.Storage.Format + " table"
	}
}

func (s *Session) describeStream(d *catalog.Stream) backend.Table {
	return backend.Table{
		Database: d.Name.Database,
		Name:     d.Name.Object,
		Kind:     "stream",
		InScope:  d.Name.Namespace() == s.Catalog.Current,
		Columns:  catalog.Fields(d.Columns),
		Comment:  d.Comment,
	}
}

func (s *Session) functions(ctx context.Context) (all []backend.Function, err error) {
	for _, namespace := range []catalog.Namespace{{}, s.Catalog.Current} {
		functions, err := s.Catalog.Functions.All(ctx, namespace)
		if err != nil {
			return nil, err
		}
		all = append(all, slice.Map(functions, userFunction)...)
	}
	for _, def := range function.All() {
		for _, name := range def.Names() {
			call := signature(name, slice.Map(def.Args, parameterText))
			all = append(all, backend.Function{
				Name: name, Signature: call, Doc: def.Doc, Examples: def.Examples, IsTable: def.Generator,
			})
		}
	}
	return append(all, inspect.TableFunctions...), nil
}

func userFunction(f *catalog.Function) backend.Function {
	name := f.Name.Object
	parameters := slice.Map(f.Parameters, func(p catalog.Column) string { return p.Name + " " + p.Type.SQL() })
	return backend.Function{
		Name: name, Signature: signature(name, parameters), Doc: cmp.Or(f.Comment, f.Text), IsTable: f.IsTable,
	}
}

func signature(name string, parameters []string) string {
	return name + "(" + strings.Join(parameters, ", ") + ")"
}

func parameterText(p fn.Param) string {
	text := cmp.Or(p.Name, p.Accepts.Label)
	if p.Repeated {
		text += ", ..."
	}
	if p.Optional {
		text = "[" + text + "]"
	}
	return text
}

func (s *Session) setting(key string) backend.Setting {
	value, _ := s.Settings.Get(key)
	return backend.Setting{Key: key, Value: value, Meaning: conf.Meaning(key)}
}

func optionalRules() (rules []backend.Rule) {
	for _, r := range optimizer.Rules() {
		if !r.Required {
			rules = append(rules, backend.Rule{Name: r.Name, Doc: r.Doc})
		}
	}
	return rules
}
