package remote

import (
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// statement is SQL that is bound for Spark. Only its tokens are read: it does not need our parser's approval.
type statement struct {
	sql   string
	words []string // the tokens but spaces and comments, in upper case
}

func read(sql string) statement {
	s := statement{sql: withEnvironment(sql)}
	for _, token := range syntax.TokensOf(s.sql) {
		if !token.Hidden {
			s.words = append(s.words, strings.ToUpper(token.Text))
		}
	}
	return s
}

// readOrName is read for a magic, which takes a bare name for the query of all its rows.
func readOrName(sql string) statement {
	s := read(sql)
	if _, err := syntax.QualifiedName(s.sql); err == nil {
		return read("TABLE " + sql)
	}
	return s
}

// readQuery is readOrName for a magic that needs rows.
// It must refuse a command itself, since Spark runs one as it analyzes it.
func readQuery(sql string) (statement, error) {
	s := readOrName(sql)
	switch {
	case s.isQuery():
		return s, nil
	case len(s.words) == 1 && strings.HasPrefix(s.words[0], "'"), s.word(0) == "READ_FILES":
		return s, sqlerr.New(sqlerr.NotImplementedClass, "Spark cannot read a file by its path alone.").
			WithHint("Name its format, as in SELECT * FROM parquet.`PATH`, " +
				"or read it after %%connect local and %%push the result.")
	default:
		return s, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "This needs a query, or the name of a table.").
			At(sqlerr.Span{Text: sql, End: len(sql)})
	}
}

// word returns "" outside the statement.
func (s statement) word(i int) string {
	if i < 0 || i >= len(s.words) {
		return ""
	}
	return s.words[i]
}

func (s statement) wordIs(i int, choices ...string) bool { return slices.Contains(choices, s.word(i)) }

// isQuery reports whether s only computes rows. A command that writes may also begin with WITH or FROM.
func (s statement) isQuery() bool {
	depth := 0
	for i, word := range s.words {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth > 0:
		case word == "INSERT" && s.wordIs(i+1, "INTO", "OVERWRITE", "WITH"):
			return false
		case s.word(0) != "WITH" || s.word(i-1) != ")":
		case s.wordIs(i, "INSERT", "UPDATE", "DELETE", "MERGE"):
			return false
		case s.wordIs(i, "SELECT", "VALUES", "TABLE"):
			return true
		}
	}
	return s.wordIs(0, "SELECT", "WITH", "FROM", "VALUES", "TABLE", "(", "MAP", "REDUCE")
}

// hasClause reports whether a keyword stands outside all parentheses.
func (s statement) hasClause(keyword string) bool {
	depth := 0
	for _, word := range s.words {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case word == keyword && depth == 0:
			return true
		}
	}
	return false
}

func (s statement) changesNothing() bool {
	return s.isQuery() || s.wordIs(0, "DESCRIBE", "DESC", "SHOW", "EXPLAIN")
}

// definesView reports whether s is CREATE ... VIEW, or CACHE TABLE, which may make one.
func (s statement) definesView() bool {
	opening := s.words[:min(len(s.words), 6)]
	return s.word(0) == "CACHE" || s.wordIs(0, "CREATE", "ALTER") && slices.Contains(opening, "VIEW")
}

// isAboutStreams reports whether s is one of Matchbook's statements for defining streams.
func (s statement) isAboutStreams() bool {
	namesStream := s.wordIs(1, "STREAM", "STREAMS") || s.word(1) == "OR" && s.word(3) == "STREAM"
	return s.wordIs(0, "CREATE", "DROP", "ALTER", "SHOW") && namesStream
}

// possibleTables returns, in lower case, each word that could name a table that s reads, and none that s defines.
func (s statement) possibleTables() map[string]bool {
	names := map[string]bool{}
	var defined []string
	isDefinition := s.wordIs(0, "CREATE", "CACHE", "DROP", "ALTER")
	for i, word := range s.words {
		name := strings.ToLower(strings.Trim(word, "`"))
		switch {
		case s.word(i-1) == "(" && s.word(i-2) == "IDENTIFIER":
			names[strings.Trim(name, "'\"`")] = true
		case isDefinition && i <= 8 && s.wordIs(i-1, "VIEW", "TABLE", "EXISTS") && s.word(i-2) != "AS":
			defined = append(defined, name)
		case s.word(i-1) != ".":
			names[name] = true
		}
	}

	for _, name := range defined {
		delete(names, name)
	}
	return names
}

// declaredVariable returns the name of the variable that s declares, or "".
func (s statement) declaredVariable() string {
	if s.word(0) != "DECLARE" {
		return ""
	}
	i := 1
	for s.wordIs(i, "OR", "REPLACE", "VARIABLE", "VAR") || s.word(i) == "." || s.word(i+1) == "." {
		i++
	}
	return strings.ToLower(strings.Trim(s.word(i), "`"))
}

// style returns how the spark-sql command lays out the rows of s.
func (s statement) style(columns []types.Field) backend.Style {
	switch {
	case s.wordIs(0, "DESCRIBE", "DESC") && len(columns) > 0 && columns[0].Name == "col_name":
		return backend.Padded
	case s.word(0) == "SHOW" && s.wordIs(1, "TABLES", "VIEWS") && len(columns) > 1:
		return backend.NamesOnly
	default:
		return backend.AllColumns
	}
}
