package test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestOneStepALine finds work that hides in a condition or in the arguments of cmp.Or.
func TestOneStepALine(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil || ast.IsGenerated(file) {
			return err
		}

		findPackedSteps(file, func(at token.Pos, advice string) {
			t.Errorf("%s: %s", files.Position(at), advice)
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func findPackedSteps(file *ast.File, report func(at token.Pos, advice string)) {
	ast.PreorderStack(file, nil, func(node ast.Node, parents []ast.Node) bool {
		if init := initClause(node); init != nil && !isDeclaration(init) {
			report(init.Pos(), "a condition only asks: give this step a line of its own")
		}
		if value := errorValue(node, parents); isEagerOr(value) {
			report(value.Pos(), "cmp.Or makes every call, even after an error: check each error in turn")
		}
		return true
	})
}

func initClause(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	case *ast.TypeSwitchStmt:
		return node.Init
	}
	return nil
}

func isDeclaration(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}

// errorValue returns what a statement assigns to err or returns as an error, or nil.
func errorValue(node ast.Node, parents []ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		if isNamed(last(node.Lhs), "err") {
			return last(node.Rhs)
		}
	case *ast.ReturnStmt:
		if len(node.Results) > 0 && isNamed(last(enclosingFunction(parents).Results.List).Type, "error") {
			return last(node.Results)
		}
	}
	return nil
}

func enclosingFunction(parents []ast.Node) *ast.FuncType {
	for _, parent := range slices.Backward(parents) {
		switch parent := parent.(type) {
		case *ast.FuncLit:
			return parent.Type
		case *ast.FuncDecl:
			return parent.Type
		}
	}
	return nil
}

// isEagerOr reports whether value is a cmp.Or with a call after its first argument. A call of Err only asks.
func isEagerOr(value ast.Expr) bool {
	or, ok := value.(*ast.CallExpr)
	if !ok || types.ExprString(or.Fun) != "cmp.Or" {
		return false
	}
	return slices.ContainsFunc(or.Args[1:], func(argument ast.Expr) bool {
		call, ok := argument.(*ast.CallExpr)
		return ok && !strings.HasSuffix(types.ExprString(call.Fun), ".Err")
	})
}

func isNamed(expr ast.Expr, name string) bool { return types.ExprString(expr) == name }

func last[T any](list []T) T { return list[len(list)-1] }
