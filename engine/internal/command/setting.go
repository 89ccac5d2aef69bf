package command

import (
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
)

func set(scope *query.Scope, s *statement.Set) (*outcome.Outcome, error) {
	keys := []string{s.Key}
	columns := outcome.Text("key", "value")
	switch {
	case s.Verbose:
		keys = conf.Keys()
		columns = outcome.Text("key", "value", "meaning")
	case s.Key == "":
		keys = scope.Settings.Changed()
	case s.Value != nil:
		if err := changeSetting(scope, s.Key, *s.Value); err != nil {
			return nil, err
		}
	}

	rows := slice.Map(keys, func(key string) []any {
		value, ok := scope.Settings.Get(key)
		if !ok {
			value = "<undefined>"
		}
		return []any{key, scope.Settings.Redactor().Value(key, value), conf.Meaning(key)}
	})
	return outcome.Table(columns, rows), nil
}

func changeSetting(scope *query.Scope, key, value string) error {
	if name, err := syntax.QualifiedName(key); err == nil && scope.Variables.Find(name) != nil {
		return sqlerr.New("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET",
			"`%s` is a variable, and SET changes settings.", key).WithHint("Write SET VAR %s = ...", key)
	}
	warning, err := scope.Settings.Set(key, value)
	if warning != "" {
		scope.Warn(warning)
	}
	if key == "spark.sql.optimizer.excludedRules" {
		for _, name := range scope.Settings.ExcludedRules {
			if rule, refusal := optimizer.ExcludableRule(name); rule.Required {
				scope.Warn(sqlerr.From(refusal).Message)
			}
		}
	}
	return err
}

func reset(scope *query.Scope, s *statement.Reset) (*outcome.Outcome, error) {
	if s.Key == "" {
		return outcome.ConfirmUnless(scope.Settings.ResetAll(), "Reset every setting")
	}
	return outcome.ConfirmUnless(scope.Settings.Reset(s.Key), "Reset %s", s.Key)
}

func use(scope *query.Scope, s *statement.Use) (*outcome.Outcome, error) {
	d, err := resolve.Database(scope, s.Database)
	if err != nil {
		return nil, err
	}
	scope.Catalog.Use(d.Namespace())
	return outcome.Confirm("Using %s", d.Namespace())
}

// useCatalog goes to the catalog's default database, unless it is already the current catalog.
func useCatalog(scope *query.Scope, s *statement.UseCatalog) (*outcome.Outcome, error) {
	name := strings.ToLower(s.Catalog)
	if _, err := scope.Catalog.Open(scope.Context, name); err != nil {
		return nil, err
	}
	namespace := scope.Catalog.Current
	if name != namespace.Catalog {
		namespace = scope.Catalog.Default(name)
	}
	scope.Catalog.Use(namespace)
	return outcome.Confirm("Using %s", name)
}
