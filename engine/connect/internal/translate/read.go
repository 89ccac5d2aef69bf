package translate

import (
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
)

func (t *Translator) read(r *pb.Read) plan.Node {
	switch {
	case r.Streaming:
		refuse(streaming)
	case r.Table == nil:
		refuse("spark.read of files")
	}
	return &plan.UnresolvedRelation{Name: tableName(r.Table.Name).Parts}
}

func (t *Translator) parse(*pb.Parse) plan.Node {
	panic(failure{sqlerr.NotImplemented("spark.read of a DataFrame")})
}
