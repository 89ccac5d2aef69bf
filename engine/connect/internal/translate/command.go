package translate

import (
	"google.golang.org/protobuf/encoding/protowire"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/command/ddl"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
)

var lackingCommands = map[protowire.Number]string{
	6: streaming, 7: streaming, 9: streaming, 11: streaming, 8: "a cluster's resources", 13: "a cluster's resources",
	10: "table functions in Python", 12: "data sources in Python", 17: "MLlib", 18: "external commands",
	19: "declarative pipelines",
}

// Command carries out a command, and returns its result, or nil if it has none.
func (t *Translator) Command(c *pb.Command) (*pb.ExecuteResponse, error) {
	return attempt(func() *pb.ExecuteResponse {
		t.observes = c.Write != nil || c.WriteTo != nil || c.MergeInto != nil || c.Checkpoint != nil
		switch {
		case c.Sql != nil:
			return &pb.ExecuteResponse{CommandResult: &pb.ExecuteResponse_CommandResult{Rows: t.sqlCommand(c.Sql)}}
		case c.Checkpoint != nil:
			result := &pb.ExecuteResponse_CheckpointResult{Relation: t.checkpoint(c.Checkpoint)}
			return &pb.ExecuteResponse{CheckpointResult: result}
		case c.CreateView != nil:
			t.createView(c.CreateView)
		case c.RegisterFunction != nil:
			t.registerFunction(c.RegisterFunction)
		case c.Write != nil:
			t.write(c.Write)
		case c.WriteTo != nil:
			t.writeTo(c.WriteTo)
		case c.MergeInto != nil:
			t.mergeInto(c.MergeInto)
		default:
			fail(unknown(c, "command", lackingCommands))
		}
		return nil
	})
}

func (t *Translator) createView(c *pb.CreateView) {
	view := &statement.CreateView{
		View: tableName(c.Name), Lifetime: statement.Temporary, Replace: c.Replace, Query: t.relation(c.Input),
	}
	if c.Global {
		view.Lifetime = statement.GlobalTemporary
	}
	check(ddl.CreateFrameView(t.scope, view))
}

func tableName(text string) statement.Name {
	return statement.Name{Parts: must(syntax.QualifiedName(text))}
}
