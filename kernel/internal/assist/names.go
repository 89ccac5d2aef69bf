package assist

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/types"
)

// completer finds the names that fit a scope.
type completer struct {
	*scope
	backend backend.Backend
	names   *backend.Names
}

// describe returns the columns of a query without running it, or nothing if it is wrong.
func (c completer) describe(ctx context.Context, kind, query string) (matches []Match) {
	result, err := c.backend.Execute(ctx, backend.Request{SQL: "DESCRIBE QUERY " + query})
	if err != nil {
		return nil
	}
	for row := range result.Text() {
		matches = append(matches, Match{types.QuoteName(row[0].Text), kind, row[1].Text})
	}
	return matches
}

// selected returns what a selection gives from the FROM items of a query,
// passing over those that are unfinished or wrong.
func (c completer) selected(ctx context.Context, kind, selection string, items []string) []Match {
	if matches := c.describe(ctx, kind, c.query(selection, items)); matches != nil || len(items) < 2 {
		return matches
	}
	var sound []string
	for _, item := range items {
		if tried := append(slices.Clone(sound), item); c.describe(ctx, kind, c.query("*", tried)) != nil {
			sound = tried
		}
	}
	return c.describe(ctx, kind, c.query(selection, sound))
}

func (c completer) columns(ctx context.Context) (matches []Match) {
	for _, items := range c.sources {
		matches = append(matches, c.selected(ctx, "column", "*", items)...)
	}
	if slices.Contains([]string{"GROUP", "HAVING", "QUALIFY", "ORDER", "SORT"}, c.clause) {
		matches = append(matches, plain("column", c.aliases)...)
	}
	return matches
}

// members returns what may follow the name of a table, an alias, a struct or a database, and a dot.
func (c completer) members(ctx context.Context, owner string) []Match {
	for _, items := range c.sources {
		for _, selection := range []string{owner + ".*", "inline(" + owner + ")"} {
			if matches := c.selected(ctx, "column", selection, items); matches != nil {
				return matches
			}
		}
	}
	isOwned := func(t backend.Table) bool { return strings.EqualFold(t.Database, strings.Trim(owner, "`")) }
	return append(c.tablesWhere(isOwned), c.inCatalog(ctx, owner)...)
}

// inCatalog returns the databases of a catalog, or the tables of CATALOG.DATABASE.
func (c completer) inCatalog(ctx context.Context, owner string) (matches []Match) {
	first, _, isDatabase := strings.Cut(owner, ".")
	if !slices.Contains(c.names.Catalogs, strings.ToLower(strings.Trim(first, "`"))) {
		return nil
	}
	listing, kind := "SHOW DATABASES IN ", "namespace"
	if isDatabase {
		listing, kind = "SHOW TABLES IN ", "table"
	}
	result, err := c.backend.Execute(ctx, backend.Request{SQL: listing + owner})
	if err != nil {
		return nil
	}
	for row := range result.Text() {
		if !isDatabase {
			matches = append(matches, Match{types.QuoteName(row[0].Text), kind, ""})
		} else if isStored := row[0].Text != ""; isStored {
			matches = append(matches, Match{types.QuoteName(row[1].Text), kind, ""})
		}
	}
	return matches
}

func (c completer) tables() (matches []Match) {
	for _, defined := range c.ctes {
		matches = append(matches, Match{defined.name, "table", "CTE"})
	}
	inScope := c.tablesWhere(func(t backend.Table) bool { return t.InScope })
	matches = slices.Concat(matches, inScope, plain("namespace", c.names.Databases))
	if len(c.names.Catalogs) > 1 {
		matches = append(matches, plain("namespace", c.names.Catalogs)...)
	}
	return matches
}

func (c completer) tablesWhere(wanted func(backend.Table) bool) (matches []Match) {
	for _, t := range c.names.Tables {
		if wanted(t) {
			matches = append(matches, Match{types.QuoteName(t.Name), "table", t.Kind})
		}
	}
	return matches
}

func (c completer) variables() (matches []Match) {
	for _, v := range c.names.Variables {
		matches = append(matches, Match{types.QuoteName(v.Name), "variable", v.Type.String()})
	}
	return matches
}

func (c completer) functions() (matches []Match) {
	for _, f := range c.names.Functions {
		if restWord.FindString(f.Name) == f.Name {
			matches = append(matches, Match{f.Name, "function", f.Signature})
		}
	}
	return matches
}

// tableFunctions waits for a letter, so that they do not crowd out the tables.
func (c completer) tableFunctions(typed string) (matches []Match) {
	for _, f := range c.names.Functions {
		if f.IsTable && typed != "" {
			matches = append(matches, Match{f.Name, "function", f.Signature})
		}
	}
	return matches
}

// callOptions returns, after a comma, those options of the call around the cursor that it does not have yet.
func (c completer) callOptions() (matches []Match) {
	for _, f := range c.names.Functions {
		if c.previous() != "," || !strings.EqualFold(f.Name, c.call) {
			continue
		}
		for _, o := range f.Options {
			if !slices.Contains(c.before, strings.ToUpper(o.Name)) {
				matches = append(matches, Match{o.Name + " => ", "property", o.Meaning})
			}
		}
	}
	return matches
}

// anyColumns returns the columns of all tables, for a SELECT whose FROM is still to be typed.
func (c completer) anyColumns(typed string) (matches []Match) {
	if typed == "" || c.clause != "SELECT" || len(c.sources) == 0 || len(c.sources[0]) > 0 {
		return nil
	}
	for _, t := range c.names.Tables {
		if !t.InScope || t.Kind == backend.ResultKind {
			continue
		}
		for _, column := range t.Columns {
			matches = append(matches, Match{types.QuoteName(column.Name), "column", column.Type.String()})
		}
	}
	return matches
}

func (c completer) settings() (matches []Match) {
	for _, s := range c.names.Settings {
		matches = append(matches, Match{s.Key, "property", s.Value})
	}
	return matches
}

func (c completer) rules() (matches []Match) {
	for _, r := range c.names.Rules {
		matches = append(matches, Match{r.Name, "rule", ""})
	}
	return matches
}

func plain(kind string, texts []string) (matches []Match) {
	for _, text := range texts {
		matches = append(matches, Match{text, kind, ""})
	}
	return matches
}

// keywords spells words in the case in which they are being typed.
func keywords(words []string, typed string) []Match {
	matches := plain("keyword", words)
	if typed != strings.ToUpper(typed) {
		for i := range matches {
			matches[i].Text = strings.ToLower(matches[i].Text)
		}
	}
	return matches
}

func (c completer) paths(ctx context.Context, typed string) (matches []Match) {
	folder, prefix := filepath.Split(typed)
	var names []string
	switch {
	case !strings.Contains(folder, "://"):
		names = localNames(folder)
	case c.names.Remote != nil:
		names = c.names.Remote(ctx, folder, prefix)
	}
	for _, name := range names {
		if name[0] != '.' {
			matches = append(matches, Match{folder + name, "path", ""})
		}
	}
	return matches
}

func localNames(folder string) (names []string) {
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that is not there offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return names
}
