package query

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// opening is a table that a query reads. Any goroutine may open it.
type opening struct {
	isRemote bool
	open     func() (opened, error) // does its work once
}

type opened struct {
	table table.Table
	rows  source.Snapshot
}

// stored returns the opening of a table that has Storage.
func (n names) stored(t *catalog.Table, options map[string]string) (*opening, error) {
	key := fmt.Sprintf("%q %q", t.Name.Parts(), options)
	if known := n.uses.openings[key]; known != nil {
		return known, nil
	}
	d, err := n.scope.definition(t, options)
	if err != nil {
		return nil, err
	}
	return n.newOpening(key, d, options, table.Provider.Open), nil
}

// files returns the opening of a path as a user wrote it. Without a format, it is read as its files suggest.
func (n names) files(format, written string, options map[string]string) (*opening, error) {
	return n.atPaths(table.Definition{Format: strings.ToLower(format), Options: options}, []string{written})
}

// loaded is files for spark.read.
func (n names) loaded(files plan.Files, options map[string]string) (*opening, error) {
	d := table.Definition{Format: files.Format, Options: options, Schema: files.Schema, LargestFirst: true}
	if d.Format == table.KafkaFormat {
		return n.unnamed(d), nil
	}
	return n.atPaths(d, files.Paths)
}

// atPaths returns the opening of a definition at some paths as a user wrote them.
func (n names) atPaths(d table.Definition, written []string) (*opening, error) {
	d, err := n.located(d, written)
	if err != nil {
		return nil, err
	}
	return n.unnamed(d), nil
}

// unnamed returns the opening of a table that no catalog holds.
func (n names) unnamed(d table.Definition) *opening {
	key := fmt.Sprintf("%s %t %q %q %q %s",
		d.Format, d.LargestFirst, d.Location, d.Further, d.Options, types.Struct(d.Schema...).SQL())
	if known := n.uses.openings[key]; known != nil {
		return known
	}
	return n.newOpening(key, d, d.Options, inferAndCheck)
}

// located completes a definition with some paths as a user wrote them.
func (n names) located(d table.Definition, written []string) (table.Definition, error) {
	paths := make([]string, len(written))
	for i, path := range written {
		var err error
		paths[i], err = n.scope.Stores().Resolve(path)
		if err != nil {
			return d, err
		}
	}
	d.Options = n.scope.withDefaults(d)
	d.Location, d.Further, d.Written = paths[0], paths[1:], written[0]
	if store.IsPrivate(d.Location) {
		d.Written = d.Location
	}
	return d, nil
}

// inferAndCheck is the opener of files that are named by their paths.
//
//nolint:revive // an opener is a method expression, whose receiver comes before the context
func inferAndCheck(p table.Provider, ctx context.Context, host table.Host, d table.Definition) (table.Table, error) {
	if _, hasLog := p.(table.VersionedProvider); hasLog && len(d.Further) > 0 {
		return nil, sqlerr.New("ILLEGAL_ARGUMENT", "A table in the format %s is read from one path.", d.Format).
			WithHint("Name the table's folder, and filter its rows.")
	}
	t, err := p.Infer(ctx, host, d)
	if err != nil || d.Schema == nil {
		return t, err
	}
	return t, t.Check(ctx)
}

func (n names) newOpening(key string, d table.Definition, options map[string]string, method opener) *opening {
	ctx := store.CountTraffic(n.scope.Context)
	registry, host := n.scope.Storage, n.scope.Host()
	n.uses.hasCredentials = n.uses.hasCredentials || catalog.HasCredentials(d.Location, options)
	open := func() (o opened, err error) {
		o.table, err = openWith(ctx, registry, host, d, method)
		if err != nil {
			return o, err
		}
		if _, keepsHistory := o.table.(table.Versioned); !keepsHistory {
			if err := source.CheckLatest(options, "kept as plain files"); err != nil {
				return o, err
			}
		}
		o.rows, err = o.table.Snapshot(ctx)
		return o, err
	}
	isRemote := host.Stores.IsRemote(d.Location) || d.Handout.IsServed()
	n.uses.openings[key] = &opening{isRemote: isRemote, open: sync.OnceValues(open)}
	return n.uses.openings[key]
}

// rows waits for an opening, unless there was an error in making that.
func (n names) rows(o *opening, err error) (*analyzer.Relation, error) {
	if err != nil {
		return nil, err
	}
	if o.isRemote {
		n.scope.names(n.uses).openAhead()
	}
	found, err := o.open()
	if err != nil {
		return nil, err
	}
	n.uses.reopeners[found.rows] = found.table.Snapshot
	return &analyzer.Relation{Table: found.rows, Format: found.table.Definition().Format}, nil
}

// openAhead begins to open all the remote tables of a query, side by side, once analysis has come to the first.
func (n names) openAhead() {
	parsed := n.uses.parsed
	n.uses.parsed = nil
	if parsed == nil {
		return
	}
	n.guessTables(parsed, map[*catalog.View]bool{})
	if len(n.uses.openings) == 1 {
		return
	}
	for _, o := range n.uses.openings {
		if o.isRemote {
			go o.warm()
		}
	}
}

// warm also makes the estimates that the plan of a join will ask for.
func (o *opening) warm() {
	defer func() { _ = recover() }() // analysis meets any fault again, if it needs the table
	if found, err := o.open(); err == nil {
		found.rows.Stats()
	}
}

// guessTables makes an opening for each table that a parsed query seems to name, itself or through views.
// It leaves errors to the analysis.
func (n names) guessTables(parsed plan.Node, seen map[*catalog.View]bool) {
	plan.WalkWithSubqueries(parsed, func(node plan.Node) {
		r, ok := node.(*plan.UnresolvedRelation)
		switch {
		case !ok || r.AsOf != nil || r.Opened != nil || r.IsStream:
		case r.Files != nil:
			_, _ = n.loaded(*r.Files, r.Options)
		case r.Path != "":
			_, _ = n.files("", r.Path, r.Options)
		default:
			n.guessNamed(r, seen)
		}
	})
}

// mostViews ends the guessing among stored views that are defined in terms of themselves.
const mostViews = 100

func (n names) guessNamed(r *plan.UnresolvedRelation, seen map[*catalog.View]bool) {
	t, _ := n.find(r.Name)
	switch {
	case t == nil && len(r.Name) == 2 && n.scope.isFormat(r.Name[0]):
		_, _ = n.files(r.Name[0], r.Name[1], r.Options)
	case t == nil:
	case t.Storage != nil:
		_, _ = n.stored(t, r.Options)
	case t.View != nil && !seen[t.View] && len(seen) < mostViews:
		seen[t.View] = true
		if body, err := n.enter(t.Name, &t.View.Body, true); err == nil {
			body.Catalog.(names).guessTables(body.Query, seen)
		}
	}
}
