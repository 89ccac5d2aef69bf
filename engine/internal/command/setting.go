package command

import (
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/sqlerr"
)

func (r Runner) set(s *statement.Set) (*Outcome, error) {
	keys, columns := []string{s.Key}, text("key", "value")
	switch {
	case s.Verbose:
		keys, columns = conf.Keys(), text("key", "value", "meaning")
	case s.Key == "":
		keys = r.Settings.Changed()
	case s.Value != nil:
		if err := r.change(s.Key, *s.Value); err != nil {
			return nil, err
		}
	}
	rows := make([][]any, len(keys))
	for i, key := range keys {
		value, ok := r.Settings.Get(key)
		if !ok {
			value = "<undefined>"
		}
		rows[i] = []any{key, r.Settings.Redactor().Value(key, value), conf.Meaning(key)}
	}
	return table(columns, rows), nil
}

func (r Runner) change(key, value string) error {
	if name, err := syntax.QualifiedName(key); err == nil && r.Variables.Find(name) != nil {
		return sqlerr.New("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET", "`%s` is a variable, and SET changes settings.", key).
			WithHint("Write SET VAR %s = ...", key)
	}
	warning, err := r.Settings.Set(key, value)
	if warning != "" {
		r.Warn(warning)
	}
	if key == "spark.sql.optimizer.excludedRules" {
		for _, name := range r.Settings.ExcludedRules {
			if rule, refusal := optimizer.ExcludableRule(name); rule.Required {
				r.Warn(sqlerr.From(refusal).Message)
			}
		}
	}
	return err
}

func (r Runner) reset(s *statement.Reset) (*Outcome, error) {
	if s.Key == "" {
		return confirmUnless(r.Settings.ResetAll(), "Reset every setting")
	}
	return confirmUnless(r.Settings.Reset(s.Key), "Reset %s", s.Key)
}
