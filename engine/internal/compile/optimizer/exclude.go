package optimizer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

// ExcludableRule finds a rule by its name or its class in Spark, unless execution needs it.
func ExcludableRule(name string) (rule.Rule, error) {
	name = name[strings.LastIndexByte(name, '.')+1:]
	rules := Rules()
	i := slices.IndexFunc(rules, func(r rule.Rule) bool { return strings.EqualFold(r.Name, name) })
	if i < 0 {
		names := slice.Map(rules, func(r rule.Rule) string { return r.Name })
		return rule.Rule{}, sqlerr.New("UNKNOWN_RULE", "The optimizer has no rule `%s`.", name).Suggesting(name, names)
	}
	found := rules[i]
	if found.Required {
		return found, sqlerr.New("NON_EXCLUDABLE_RULE",
			"%s cannot be left out, because execution depends on it.", found.Name)
	}
	return found, nil
}
