package translate

import (
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
)

func (t *Translator) catalogCall(*pb.CatalogCall) plan.Node {
	panic(failure{sqlerr.NotImplemented("spark.catalog")})
}
