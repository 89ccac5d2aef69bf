package translate

import (
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
)

func (t *Translator) userFunction(*pb.UserFunction) plan.Expr {
	panic(failure{sqlerr.NotImplemented("functions in Python")})
}

func (t *Translator) registerFunction(*pb.UserFunction) { refuse("functions in Python") }
