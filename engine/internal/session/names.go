package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// Names lists what a statement could name now. It reads the catalog, and no table's files.
func (s *Session) Names(context.Context) (*backend.Names, error) {
	s.keepLiveResults()
	names := &backend.Names{Databases: s.Catalog.Databases(), Variables: s.Catalog.Variables.Fields(), Keywords: syntax.Keywords()}
	for _, database := range slices.Concat([]string{"", catalog.GlobalTemporary}, names.Databases) {
		tables, err := s.Catalog.Tables.All(database)
		if err != nil {
			return nil, sqlerr.From(err)
		}
		for _, t := range tables {
			names.Tables = append(names.Tables, s.describe(t.Name.Object, t))
		}
		streams, err := s.Catalog.Streams.All(database)
		if err != nil {
			return nil, sqlerr.From(err)
		}
		for _, d := range streams {
			names.Tables = append(names.Tables, backend.Table{
				Database: database, Name: d.Name.Object, Kind: "stream", InScope: database == s.Catalog.Current, Columns: catalog.Fields(d.Columns), Comment: d.Comment,
			})
		}
	}
	for _, name := range s.Catalog.Results.Names() {
		names.Tables = append(names.Tables, s.describe(name, s.Catalog.Results.Get(name)))
	}
	for _, database := range []string{"", s.Catalog.Current} {
		functions, err := s.Catalog.Functions.All(database)
		if err != nil {
			return nil, sqlerr.From(err)
		}
		for _, f := range functions {
			names.Functions = append(names.Functions, userFunction(f))
		}
	}
	for _, def := range function.All() {
		for _, name := range def.Names() {
			names.Functions = append(names.Functions, backend.Function{Name: name, Signature: signature(name, def.Args), Doc: def.Doc, Examples: def.Examples})
		}
	}
	for _, key := range conf.Keys() {
		value, _ := s.Settings.Get(key)
		names.Settings = append(names.Settings, backend.Setting{Key: key, Value: value, Meaning: conf.Meaning(key)})
	}
	for _, r := range optimizer.Rules() {
		if !r.Required {
			names.Rules = append(names.Rules, backend.Rule{Name: r.Name, Doc: r.Doc})
		}
	}
	return names, nil
}

func (s *Session) describe(name string, t *catalog.Table) backend.Table {
	described := backend.Table{
		Database: t.Name.Database, Name: name, InScope: t.Name.Database == "" || t.Name.Database == s.Catalog.Current,
		Columns: catalog.Fields(t.Columns), Comment: t.Comment, Pinned: s.Cache.Find(t.Name.Parts()) != nil,
	}
	switch {
	case t.IsResult():
		described.Kind = backend.ResultKind
	case t.Name.IsTemporary():
		described.Kind = "temporary view"
	case t.IsView():
		described.Kind = "view"
	default:
		described.Kind = t.Storage.Format + " table"
	}
	return described
}

func userFunction(f *catalog.Function) backend.Function {
	parameters := make([]string, len(f.Parameters))
	for i, p := range f.Parameters {
		parameters[i] = p.Name + " " + p.Type.SQL()
	}
	return backend.Function{Name: f.Name.Object, Signature: f.Name.Object + "(" + strings.Join(parameters, ", ") + ")", Doc: cmp.Or(f.Comment, f.Text)}
}

func signature(name string, params fn.Signature) string {
	spelled := make([]string, len(params))
	for i, p := range params {
		if spelled[i] = cmp.Or(p.Name, p.Accepts.Label); p.Repeated {
			spelled[i] += ", ..."
		}
		if p.Optional {
			spelled[i] = "[" + spelled[i] + "]"
		}
	}
	return name + "(" + strings.Join(spelled, ", ") + ")"
}
