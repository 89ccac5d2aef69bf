package parser

import (
	"slices"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
)

func (b *builder) variableStatement(tree g.IVariableStatementContext) statement.Statement {
	switch t := tree.(type) {
	case *g.DeclareVariableContext:
		s := &statement.DeclareVariable{
			Variables: syntax.Each(t.AllQualifiedName(), b.name),
			Replace:   t.OrReplace() != nil,
			Default:   b.storedExpression(t.Expression()),
		}
		if t.DataType() != nil {
			s.Type = b.Type(t.DataType())
		} else if s.Default == nil {
			b.Reject(t, "INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED",
				"A variable needs a type, a default value or both.")
		}
		return s
	case *g.DropVariableContext:
		return &statement.DropVariable{Variable: b.name(t.QualifiedName()), IfExists: t.IfExists() != nil}
	case *g.SetVariableContext:
		return b.assignments(t.Assignments())
	default:
		return b.executeImmediate(tree.(*g.ExecuteImmediateContext))
	}
}

func (b *builder) assignments(t g.IAssignmentsContext) statement.Statement {
	if t.Query() != nil {
		return &statement.SetVariable{Variables: syntax.Each(t.AllQualifiedName(), b.name), Query: b.query(t.Query())}
	}
	s := &statement.SetVariable{}
	for _, assignment := range t.AllAssignment() {
		s.Variables = append(s.Variables, b.name(assignment.QualifiedName()))
		s.Values = append(s.Values, b.expression(assignment.Expression()))
	}
	return s
}

func (b *builder) executeImmediate(t *g.ExecuteImmediateContext) statement.Statement {
	s := &statement.ExecuteImmediate{SQL: b.expression(t.Expression()), Into: syntax.Each(t.AllQualifiedName(), b.name)}
	var aliases []string
	for _, value := range b.namedExpressions(t.NamedExpressions()) {
		argument := statement.Argument{Value: plan.Unalias(value)}
		switch v := value.(type) {
		case *plan.Alias:
			if slices.Contains(aliases, v.Name) {
				b.Reject(t, "EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES", "Two arguments are named %s.", v.Name)
			}
			argument.Name = v.Name
			aliases = append(aliases, v.Name)
		case *plan.Name:
			argument.Name = v.Parts[len(v.Parts)-1]
		}
		s.Using = append(s.Using, argument)
	}
	return s
}
