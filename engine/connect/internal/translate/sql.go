package translate

import (
	"cmp"
	"slices"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/command"
	"matchbook/engine/internal/command/literal"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/sparkarrow"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// sql returns the plan of a query, or the rows of any other statement.
func (t *Translator) sql(r *pb.SQL) plan.Node {
	parsed := t.statement(r)
	if selection, ok := parsed.(*statement.Query); ok {
		return selection.Plan
	}
	return inMemory(t.run(parsed))
}

// run carries out a statement. One that gives no rows has no columns.
func (t *Translator) run(s statement.Statement) *source.Memory {
	done := must(command.Runner{Scope: t.scope}.Run(s))
	if done.Rows == nil {
		return source.NewMemory(nil, nil)
	}
	return done.Rows
}

func (t *Translator) statement(r *pb.SQL) statement.Statement {
	if len(r.Query) > maxStatementBytes {
		reject("EXCEED_LIMIT_LENGTH", "The statement is longer than the limit of %d MiB.", maxStatementBytes>>20)
	}
	var arguments []parser.Argument
	for name, value := range r.Named {
		arguments = append(arguments, t.argument(name, t.expr(value)))
	}
	for name, value := range r.NamedLiterals {
		arguments = append(arguments, t.argument(name, t.literal(value)))
	}
	for _, value := range slices.Concat(t.exprs(r.Positional), slice.Map(r.PositionalLiterals, t.literal)) {
		arguments = append(arguments, t.argument("", value))
	}
	parsed, err := session.Parse(t.scope, r.Query, arguments)
	t.checkParsed(err)
	return parsed
}

// sqlExpression is expr() and selectExpr.
func (t *Translator) sqlExpression(text string) plan.Expr {
	parsed, err := t.scope.Parser().Expression(must(t.scope.Expand(text)))
	t.checkParsed(err)
	return parsed
}

func (t *Translator) checkParsed(err error) {
	t.IsMisparsed = err != nil
	check(err)
}

// maxStatementBytes is the limit that a cell's statements have.
const maxStatementBytes = 16 << 20

func (t *Translator) argument(name string, e plan.Expr) parser.Argument {
	if tree.Has[*plan.Name](e) || tree.Has[*plan.Subquery](e) {
		reject("INVALID_SQL_ARG", "An argument of sql() must be a value, and %s is not one.", plan.SQL(e))
	}
	value := must(t.scope.Value(e))
	return parser.Argument{Name: name, SQL: literal.Of(value.Value, value.T, t.scope.Env())}
}

// sqlCommand is spark.sql. It returns the rows of a command. A query is only checked, and returned as it came.
func (t *Translator) sqlCommand(c *pb.SQLCommand) *pb.Relation {
	r := c.Input.GetSql()
	switch with := c.Input.GetWith(); {
	case c.Input == nil:
		r = &pb.SQL{
			Query: c.Query, Named: c.Named, NamedLiterals: c.NamedLiterals,
			Positional: c.Positional, PositionalLiterals: c.PositionalLiterals,
		}
	case with != nil:
		t.introduce(with)
		r = with.Root.GetSql()
	}
	if r == nil {
		invalid("The command has no SQL.")
	}

	parsed := t.statement(r)
	if selection, ok := parsed.(*statement.Query); ok {
		must(t.scope.NewExecution(selection.Plan).Analyzed())
		return cmp.Or(c.Input, &pb.Relation{Sql: r})
	}
	return t.asLocal(t.run(parsed))
}

// asLocal returns rows as a relation that the client can send back.
func (t *Translator) asLocal(table *source.Memory) *pb.Relation {
	row := types.Struct(table.Schema()...)
	if len(row.Fields) == 0 {
		return &pb.Relation{Local: &pb.LocalRelation{}}
	}
	whole := vec.NewBatch(row.Children())
	for _, b := range table.Batches() {
		whole.Append(b, nil)
	}
	nullable := coerce.Nullable(row)
	stream := must(sparkarrow.NewEncoder(nullable.Fields, t.scope.Settings.Zone).Encode(whole))
	return &pb.Relation{Local: &pb.LocalRelation{Arrow: stream, Schema: new(nullable.SQL())}}
}
