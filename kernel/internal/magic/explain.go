package magic

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

const explainUsage = "%explain " +
	"[tokens | ast | parsed | analyzed | optimized | physical | trace | cost | codegen | analyze] SQL, " +
	"or %explain [analyze] --without RULE[,RULE] SQL"

// view is one way of looking at a statement's compilation.
type view struct {
	ask  backend.Question
	show func(*backend.Explanation) display.Bundle
}

var (
	everyPlan = backend.Question{Through: backend.Physical}
	views     = map[string]view{
		"tokens":    {backend.Question{Tokens: true}, showTokens},
		"ast":       {backend.Question{Syntax: true}, showSyntax},
		"parsed":    {backend.Question{Through: backend.Parsed}, lastPlan},
		"analyzed":  {backend.Question{Through: backend.Analyzed}, lastPlan},
		"optimized": {backend.Question{Through: backend.Optimized}, lastPlan},
		"physical":  {everyPlan, lastPlan},
		"trace":     {backend.Question{Through: backend.Physical, Trace: true}, display.Trace},
		"cost":      {backend.Question{Through: backend.Physical, Cost: true}, display.Cost},
		"codegen":   {backend.Question{Through: backend.Physical, Codegen: true}, display.Pipelines},
		"analyze":   {backend.Question{Through: backend.Physical, Run: true}, display.Analysis},
	}
)

// Views returns the names of the views of %explain, in order.
func Views() []string { return slices.Sorted(maps.Keys(views)) }

func showTokens(e *backend.Explanation) display.Bundle { return display.Tokens(e.Tokens) }
func showSyntax(e *backend.Explanation) display.Bundle { return display.Syntax(e.Syntax) }

func lastPlan(e *backend.Explanation) display.Bundle {
	return display.Explanation(&backend.Explanation{SQL: e.SQL, Plans: e.Plans[len(e.Plans)-1:]})
}

// explain shows how a statement is compiled. Only analyze runs it.
func explain(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	chosen := view{everyPlan, display.Explanation}
	name, rest := cutWord(arguments)
	named, isNamed := views[strings.ToLower(name)]
	if isNamed {
		chosen = named
		arguments = rest
	}

	var without []string
	without, chosen.ask.SQL = cutRules(arguments)
	if word, sql := cutWord(chosen.ask.SQL); without != nil && !isNamed && views[strings.ToLower(word)].show != nil {
		chosen, isNamed = views[strings.ToLower(word)] // the view may also follow the rules
		chosen.ask.SQL = sql
	}
	if slices.ContainsFunc(without, beginsQuery) {
		return Output{}, misused("--without needs the name of a rule.", explainUsage)
	}
	if chosen.ask.SQL == "" {
		return Output{}, misused("%explain needs a statement.", explainUsage)
	}

	if without == nil {
		explanation, err := b.Explain(ctx, chosen.ask)
		if mayBeView(name, err) && !isNamed && rest != "" && isStrayWord(ctx, b, name) {
			return Output{}, notAmong("INVALID_MAGIC_ARGUMENTS", "statement, or view of %explain,", name, Views())
		}
		if err != nil {
			return Output{}, err
		}
		return Output{View: chosen.show(explanation)}, nil
	}

	if isNamed && !chosen.ask.Run {
		return Output{}, misused("--without compares whole plans, so it goes with no view but analyze.", explainUsage)
	}
	return compare(ctx, b, chosen.ask, without)
}

// mayBeView reports whether the first word of what did not parse is better taken for a mistyped view.
func mayBeView(word string, err error) bool {
	isUnparsed := errors.Is(err, &sqlerr.Error{Class: "PARSE_SYNTAX_ERROR"})
	return isUnparsed && (sqlerr.From(err).Hint == "" || sqlerr.Nearest(word, Views()) != "")
}

// isStrayWord reports whether text is a word that no statement can begin with.
func isStrayWord(ctx context.Context, b backend.Backend, text string) bool {
	names, err := b.Names(ctx)
	isWord := strings.TrimFunc(text, unicode.IsLetter) == ""
	return err == nil && isWord && !slices.Contains(names.Keywords, strings.ToUpper(text))
}

// cutRules takes --without and its list, which may have spaces after its commas, from the start of arguments.
func cutRules(arguments string) (rules []string, sql string) {
	list, ok := strings.CutPrefix(arguments, "--without")
	if !ok {
		return nil, arguments
	}
	sql = strings.TrimLeft(list, "= \t")
	for more := true; more && sql != ""; {
		list, sql = cutWord(sql)
		rules = append(rules, strings.FieldsFunc(list, func(r rune) bool { return r == ',' })...)
		more = strings.HasSuffix(list, ",") || strings.HasPrefix(sql, ",")
	}
	return rules, sql
}
