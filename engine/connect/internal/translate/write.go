package translate

import (
	"matchbook/engine/connect/internal/pb"
)

func (t *Translator) write(*pb.Write)         { refuse("DataFrame.write") }
func (t *Translator) writeTo(*pb.WriteTo)     { refuse("DataFrame.writeTo") }
func (t *Translator) mergeInto(*pb.MergeInto) { refuse("DataFrame.mergeInto") }
