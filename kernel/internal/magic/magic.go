// Package magic holds the commands of a cell that begin with a percent sign.
package magic

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Output is what a magic gives: a result, as a statement would; a view of its own; or a script to run in its place.
type Output struct {
	Result *backend.Result
	View   display.Bundle
	// Beside a View, these are as in a Result.
	Warnings, FileWarnings []string
	Script                 *Script
	// Draw, if set, shows each version of a Result that is live, in place of a table. Nil leaves the last one.
	Draw func(*backend.Result) display.Bundle
}

// addWarnings passes on those of a query that the magic has asked.
func (o *Output) addWarnings(asked *backend.Result) {
	o.Warnings = append(o.Warnings, asked.Warnings...)
	o.FileWarnings = append(o.FileWarnings, asked.FileWarnings...)
}

// Magic is one command, with its help.
type Magic struct {
	Name    string
	Usage   []string
	Purpose string

	run func(ctx context.Context, b backend.Backend, arguments string) (Output, error)
}

// All returns the magics, in order of name.
func All() []Magic {
	return []Magic{{
		Name: "cache", run: cache, Usage: []string{"%cache NAME SQL", "%cache NAME", "%cache"},
		Purpose: "Pins the rows of a query, table or result in memory, " +
			"where any query with the same plan finds them. Alone, lists what is pinned.",
	}, {
		Name: "connect", run: connect, Usage: []string{connectUsage, "%connect local", "%connect"},
		Purpose: "Sends later statements to Spark, or with local to the embedded engine again. " +
			"Alone, says which is in use.",
	}, {
		Name: "explain", run: explain,
		Usage:   []string{"%explain [VIEW] SQL", "%explain [analyze] --without RULE[,RULE] SQL"},
		Purpose: "Shows how a statement is compiled. The views are " + strings.Join(Views(), ", ") + ".",
	}, {
		Name: "export", run: export, Usage: []string{exportUsage},
		Purpose: "Writes rows to one .csv, .tsv, .json, .jsonl, .parquet, .orc, .avro, .arrow or .xlsx file.",
	}, {
		Name: "help", run: help, Usage: []string{"%help [TOPIC]"},
		Purpose: "Describes a magic, function, table or setting.",
	}, {
		Name: "md", run: markdown, Usage: []string{"%md TEXT"},
		Purpose: "Shows the rest of the cell as Markdown, with each {{ SQL }} replaced by its value or table.",
	}, {
		Name: "plot", run: plot, Usage: []string{plotUsage},
		Purpose: "Draws a bar, line, area or scatter chart, a histogram or a heatmap.",
	}, {
		Name: "pull", run: pull, Usage: []string{pullUsage},
		Purpose: "Runs a query on Spark, and pins its rows in the embedded engine.",
	}, {
		Name: "push", run: push, Usage: []string{pushUsage},
		Purpose: "Makes a table of the embedded engine, or the rows of a query there, a temporary view on Spark.",
	}, {
		Name: "run", run: run, Usage: []string{runUsage},
		Purpose: "Runs the statements and magics in a file.",
	}, {
		Name: "stop", run: stop, Usage: []string{"%stop NAME"},
		Purpose: "Ends a streaming query. Its result stays.",
	}, {
		Name: "stream", run: stream, Usage: []string{streamUsage},
		Purpose: "Runs a query or an INSERT over streams in the background, with its result as the table NAME. " +
			"With --once, takes in what is there and ends.",
	}, {
		Name: "streams", run: streams, Usage: []string{"%streams"},
		Purpose: "Lists the streaming queries, with their rates, lag, watermarks, state, and late and malformed rows.",
	}, {
		Name: "summary", run: summary, Usage: []string{summaryUsage},
		Purpose: "Gives each column's type, NULLs, distinct values, range, quartiles and shape.",
	}, {
		Name: "tables", run: tables, Usage: []string{"%tables"},
		Purpose: "Lists the tables and views, with their columns.",
	}, {
		Name: "uncache", run: uncache, Usage: []string{"%uncache NAME"},
		Purpose: "Releases pinned rows. The name stays, as a view.",
	}}
}

// Run runs the magic of the given name.
func Run(ctx context.Context, b backend.Backend, name, arguments string) (Output, error) {
	var names []string
	for _, m := range All() {
		names = append(names, "%"+m.Name)
		if m.Name != name {
			continue
		}
		if err := m.checkOptions(arguments); err != nil {
			return Output{}, err
		}
		return m.run(ctx, b, arguments)
	}
	return Output{}, notAmong("UNKNOWN_MAGIC", "magic", "%"+name, names)
}

// LacksQuery reports whether a magic needs SQL, and its arguments end before that.
func LacksQuery(name, arguments string) bool {
	isOption := func(word string) bool { return strings.HasPrefix(word, "--") }
	words := slices.DeleteFunc(strings.Fields(arguments), isOption)
	switch name {
	case "plot":
		return plotLacksQuery(arguments)
	case "export", "stream", "pull":
		return len(words) < 2
	case "explain":
		return len(words) == 0 || len(words) == 1 && slices.Contains(Views(), strings.ToLower(words[0]))
	default:
		return name == "summary" && len(words) == 0
	}
}

// cutWord divides arguments after the first word. Backticks keep spaces in a word.
func cutWord(arguments string) (word, rest string) {
	quoted := false
	end := strings.IndexFunc(arguments, func(r rune) bool {
		quoted = quoted != (r == '`')
		return !quoted && unicode.IsSpace(r)
	})
	if end < 0 {
		return arguments, ""
	}
	return arguments[:end], strings.TrimSpace(arguments[end:])
}

// substitute replaces each ${key} in arguments that are not SQL. They have been cut apart, so a value may have spaces.
func substitute(ctx context.Context, b backend.Backend, arguments ...*string) error {
	substituter, ok := b.(backend.Substituter)
	if !ok {
		return nil
	}
	for _, argument := range arguments {
		substituted, err := substituter.Substitute(ctx, *argument)
		if err != nil {
			return err
		}
		*argument = substituted
	}
	return nil
}

// beginsQuery reports whether what should be a name is the first word of a query.
func beginsQuery(word string) bool {
	return slices.Contains([]string{"SELECT", "WITH", "FROM", "VALUES"}, strings.ToUpper(word))
}

func misused(problem, usage string) error {
	return sqlerr.New("INVALID_MAGIC_ARGUMENTS", "%s", problem).WithHint("Write %s.", usage)
}

// cutPath is cutWord for a path, which may be in any kind of quotes.
func cutPath(arguments string) (path, rest string) {
	if arguments != "" && strings.ContainsRune("'\"`", rune(arguments[0])) {
		path, rest, _ = strings.Cut(arguments[1:], arguments[:1])
		return path, strings.TrimSpace(rest)
	}
	return cutWord(arguments)
}

// subject is the name under which a magic keeps the rows that it is about, while it asks more of them.
const subject = "_subject"

// IsScratch reports whether a name is the one that magics keep for their own use.
func IsScratch(name string) bool { return name == subject }

// examine runs a magic's query, at least far enough to know its columns, and makes its rows the table subject.
func examine(ctx context.Context, b backend.Backend, sql string) (*backend.Result, error) {
	return b.Execute(ctx, backend.Request{SQL: sql, ResultName: subject, Preview: true, Aside: true})
}

// subjectAs returns the rows of subject as a FROM item, with the columns renamed c0, c1 and so on.
func subjectAs(columns []types.Field) string {
	names := make([]string, len(columns))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	return subject + " AS t(" + strings.Join(names, ", ") + ")"
}
