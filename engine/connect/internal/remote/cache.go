package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/plantext"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Pin has Spark cache the rows of a query under a name. Without a query, it caches the table or view of that name.
func (s *Session) Pin(ctx context.Context, name, sql string) (*backend.Result, error) {
	defer s.catalog.forget()
	parts, err := syntax.QualifiedName(name)
	if err != nil {
		return nil, err
	}

	switch {
	case sql == "":
		_, err = s.run(ctx, "CACHE TABLE "+quoted(parts...))
		if err != nil && s.results.byName[strings.ToLower(name)] != nil {
			err = sqlerr.New("INVALID_MAGIC_ARGUMENTS", "A result needs a name of its own to be pinned.").
				WithHint("Write %%cache NAME %s.", name)
		}
	case len(parts) > 1:
		err = sqlerr.New("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
			"A query is pinned as a temporary view, which belongs to no database.")
	default:
		err = s.pinQuery(ctx, parts[0], sql)
	}
	if err != nil {
		return nil, err
	}

	count, size, err := s.cachedExtent(ctx, quoted(parts...))
	confirmation := fmt.Sprintf("Pinned %s: %s, %s", name, english.Plural(int(count), "row", ""), size)
	return &backend.Result{Confirmation: confirmation}, err
}

// pinQuery leaves the name with its old meaning if the query fails.
func (s *Session) pinQuery(ctx context.Context, name, sql string) error {
	st, err := readQuery(sql)
	if err != nil {
		return err
	}
	relation, err := s.relationOf(ctx, st)
	if err != nil {
		return err
	}
	if s.mayRepeatAResult(ctx, relation) {
		relation = withDistinctPlan(relation)
	}

	view := quoted(name)
	fresh := hiddenName()
	old := hiddenName()
	if err := s.createView(ctx, fresh, relation); err != nil {
		return withDialectHint(err, st)
	}

	lasting := context.WithoutCancel(ctx)
	temporary, err := s.temporaryViews(lasting)
	if err != nil {
		return err
	}
	swap := []string{"ALTER VIEW " + fresh + " RENAME TO " + view}
	var finish []string
	undo := []string{"DROP VIEW " + view}
	if slices.ContainsFunc(temporary, func(other string) bool { return strings.EqualFold(other, name) }) {
		swap = slices.Insert(swap, 0, "ALTER VIEW "+view+" RENAME TO "+old)
		// Dropping the old view releases the new one's rows too, if they have the same plan.
		finish = []string{"DROP VIEW " + old, "CACHE TABLE " + view}
		undo = append(undo, "ALTER VIEW "+old+" RENAME TO "+view)
	}

	if err := s.runAll(lasting, swap); err != nil {
		return err
	}
	if _, err := s.run(ctx, "CACHE TABLE "+view); err != nil {
		return errors.Join(err, s.runAll(lasting, undo))
	}
	return s.runAll(ctx, finish)
}

// mayRepeatAResult reports whether a query has the column types of a result that it borrows, and so perhaps its plan.
func (s *Session) mayRepeatAResult(ctx context.Context, query *pb.Relation) bool {
	return slices.ContainsFunc(borrowedBy(query), func(name string) bool {
		columns, _ := s.columnsOf(ctx, query) // making the view reports any error
		result := s.results.byName[name]
		sameType := func(a, b types.Field) bool { return a.Type.String() == b.Type.String() }
		return result != nil && slices.EqualFunc(columns, result.columns, sameType)
	})
}

func (s *Session) runAll(ctx context.Context, statements []string) error {
	for _, sql := range statements {
		if _, err := s.run(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) temporaryViews(ctx context.Context) (names []string, err error) {
	tables, err := s.tablesIn(ctx, "")
	for _, t := range tables {
		if t.Database == "" {
			names = append(names, t.Name)
		}
	}
	return names, err
}

// Unpin releases the rows that Spark has cached under a name.
func (s *Session) Unpin(ctx context.Context, name string) (*backend.Result, error) {
	defer s.catalog.forget()
	parts, err := syntax.QualifiedName(name)
	if err != nil {
		return nil, err
	}
	isCached, err := s.isCached(ctx, quoted(parts...))
	if err != nil || !isCached {
		return &backend.Result{Confirmation: name + " is not pinned"}, err
	}
	_, err = s.run(ctx, "UNCACHE TABLE "+quoted(parts...))
	return &backend.Result{Confirmation: "Released " + name}, err
}

func (s *Session) isCached(ctx context.Context, table string) (bool, error) {
	return s.holds(ctx, &pb.CatalogCall{IsCached: &pb.ObjectName{Name: table}})
}

// Pinned lists the tables and views that Spark has cached. It tells nothing of their hits or freshness.
func (s *Session) Pinned(ctx context.Context) (*backend.Result, error) {
	s.catalog.forget()
	names, err := s.remoteNames(ctx)
	if err != nil {
		return nil, err
	}

	var listed [][]any
	for _, t := range names.Tables {
		if !t.Pinned {
			continue
		}
		count, size, err := s.cachedExtent(ctx, fullName(t))
		if err != nil {
			return nil, err
		}
		listed = append(listed, []any{strings.TrimPrefix(t.Database+"."+t.Name, "."), count, size})
	}

	columns := []types.Field{
		{Name: "name", Type: types.String},
		{Name: "rows", Type: types.Long},
		{Name: "size", Type: types.String},
	}
	return table(columns, listed), nil
}

// cachedExtent counts a cached table's rows, since Spark's statistics round them, and so fills a lazy cache.
func (s *Session) cachedExtent(ctx context.Context, table string) (rows int64, size string, err error) {
	counted, err := s.run(ctx, "SELECT count(*) FROM "+table)
	if err != nil {
		return 0, "", err
	}
	rows, err = strconv.ParseInt(counted[0][0], 10, 64)
	if err != nil {
		return 0, "", err
	}
	explained, err := s.run(ctx, "EXPLAIN COST TABLE "+table)
	if err != nil {
		return 0, "", err
	}
	if plans := plantext.Plans(explained[0][0]); plans != nil && plans[0].Root.Estimate != nil {
		return rows, humanize.IBytes(uint64(plans[0].Root.Estimate.Bytes)), nil
	}
	return rows, "size unknown", nil
}
