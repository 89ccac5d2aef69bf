package generator

import (
	"slices"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/data/collation"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// listings describe this engine, so their rows are not all Spark's.
var listings = []*fn.Def{
	{
		Name: "sql_keywords",
		Doc:  "In FROM, a row for each keyword of the grammar. None is reserved.",
		Result: fn.Returns(rowsOf(
			types.Field{Name: "keyword", Type: types.String},
			types.Field{Name: "reserved", Type: types.Boolean},
		)),
		Impl:       fn.Boxed(keywordRows),
		Generator:  true,
		OnlyInFrom: true,
		Examples: fn.Examples{
			"SELECT * FROM sql_keywords() WHERE keyword LIKE '%PIVOT'": "PIVOT\tfalse\nUNPIVOT\tfalse",
		},
	},
	{
		Name:       "collations",
		Doc:        "In FROM, a row for each collation, with its language and what it ignores.",
		Result:     fn.Returns(rowsOf(collationColumns...)),
		Impl:       fn.Boxed(collationRows),
		Generator:  true,
		OnlyInFrom: true,
		Examples:   fn.Examples{"SELECT language, country FROM collations() WHERE name = 'fr_CAN'": "French\tCanada"},
	},
}

var collationColumns = slice.Map(
	[]string{
		"CATALOG", "SCHEMA", "NAME", "LANGUAGE", "COUNTRY", "ACCENT_SENSITIVITY",
		"CASE_SENSITIVITY", "PAD_ATTRIBUTE", "ICU_VERSION",
	},
	func(name string) types.Field { return types.Field{Name: name, Type: types.String, Nullable: true} })

func keywordRows([]any) (any, error) {
	keywords := slices.Sorted(slices.Values(syntax.Keywords()))
	return slice.Map(keywords, func(word string) any { return []any{word, false} }), nil
}

func collationRows([]any) (any, error) {
	return slice.Map(collation.All(), func(c *collation.Collation) any {
		language, country := c.Locale()
		padding := "NO_PAD"
		if c.IgnoresTrailingSpaces {
			padding = "RTRIM"
		}
		return []any{
			"SYSTEM", "BUILTIN", c.Name, nullIfEmpty(language), nullIfEmpty(country),
			sensitivity("ACCENT", c.IgnoresAccents), sensitivity("CASE", c.IgnoresCase), padding, nil,
		}
	}), nil
}

func sensitivity(to string, ignores bool) string {
	if ignores {
		return to + "_INSENSITIVE"
	}
	return to + "_SENSITIVE"
}

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}
