package translate

import (
	"strings"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/python"
	"matchbook/engine/internal/session/conf"
)

// userFunction is a call of a UDF that comes with the plan.
func (t *Translator) userFunction(f *pb.UserFunction) plan.Expr {
	def := must(t.holdings.python.Define(t.udf(f)))
	return &plan.UnresolvedCall{Name: []string{f.Name}, Given: def, Args: t.exprs(f.Arguments), Distinct: f.Distinct}
}

// registerFunction is spark.udf.register.
func (t *Translator) registerFunction(f *pb.UserFunction) {
	udf := t.udf(f)
	check(t.scope.RegisterFunction(must(t.holdings.python.Define(udf)), udf.Returns))
}

func (t *Translator) udf(f *pb.UserFunction) python.UDF {
	if f.Python == nil {
		refuse("UDFs in Java or Scala")
	}
	if len(f.Python.Includes) > 0 {
		refuse("files that are sent with a UDF")
	}
	return python.UDF{
		Name:          f.Name,
		Command:       f.Python.Command,
		EvalType:      f.Python.EvalType,
		PythonVersion: f.Python.Version,
		Returns:       must(rows.Type(f.Python.Returns)),
		Deterministic: f.Deterministic,
	}
}

func pythonSettings(settings *conf.Settings) python.Settings {
	isSetTo := func(value, key string) bool {
		return strings.EqualFold(strings.TrimSpace(settings.Values()[key]), value)
	}
	return python.Settings{
		Processes:     settings.Threads,
		SafeCasts:     !isSetTo("false", "spark.sql.execution.pandas.convertToArrowArraySafely"),
		BinaryAsBytes: !isSetTo("false", "spark.sql.execution.pyspark.binaryAsBytes"),
		IntToDecimal:  isSetTo("true", "spark.sql.execution.pythonUDF.pandas.intToDecimalCoercionEnabled"),
	}
}
