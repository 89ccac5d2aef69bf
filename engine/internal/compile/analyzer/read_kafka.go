package analyzer

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// readKafka returns what read_kafka(option => value, ...) stands for.
func (a analyzer) readKafka(n *plan.UnresolvedTableFunction) *plan.UnresolvedRelation {
	options := map[string]string{}
	for _, arg := range a.over().exprs(n.Args) {
		option, named := arg.(*plan.NamedArg)
		if !named || !plan.Foldable(option.Value) {
			reject(arg, "UNEXPECTED_INPUT_TYPE", "`read_kafka` takes constants written as option => value.")
		}
		a.addOption(options, option)
	}
	return &plan.UnresolvedRelation{Origin: n.Origin, Files: &plan.Files{Format: "kafka"}, Options: options}
}

// addOption adds a constant argument to the options of a table function, as text.
func (a analyzer) addOption(options map[string]string, option *plan.NamedArg) {
	key := strings.ToLower(option.Name)
	if _, repeated := options[key]; repeated {
		reject(option.Value, "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE",
			"The option `%s` is given twice.", option.Name)
	}
	text, isText := a.constant(a.coerced(option.Value, types.String)).(string)
	if !isText {
		reject(option.Value, "UNEXPECTED_INPUT_TYPE", "The option `%s` cannot be NULL.", option.Name)
	}
	options[key] = text
}
