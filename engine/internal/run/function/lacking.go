package function

import (
	"strings"

	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

// Lacking lists, by subject, the functions of Spark that have no counterpart here.
var Lacking = []struct{ Subject, Names string }{
	{"Sketches", "approx_top_k approx_top_k_accumulate approx_top_k_combine approx_top_k_estimate count_min_sketch " +
		"hll_sketch_agg hll_sketch_estimate hll_union hll_union_agg " +
		"theta_difference theta_intersection theta_intersection_agg " +
		"theta_sketch_agg theta_sketch_estimate theta_union theta_union_agg " + kllNames()},
	{"Protobuf", "from_protobuf to_protobuf"},
	{"Geometry", "st_asbinary st_geogfromwkb st_geomfromwkb st_setsrid st_srid"},
	{"Calls into the JVM", "java_method reflect try_reflect"},
	{"The TIME type, which Spark 4.1 also refuses", timeNames},
}

const timeNames = "current_time make_time time time_diff time_trunc to_time try_to_time"

// timeSignatures are there because Spark counts the arguments before it refuses the type.
var timeSignatures = map[string]fn.Signature{
	"current_time": fn.Args(fn.Optional(fn.Any)), "time": fn.Args(fn.Any), "time_trunc": fn.Args(fn.Any, fn.Any),
	"make_time": fn.Args(fn.Any, fn.Any, fn.Any), "time_diff": fn.Args(fn.Any, fn.Any, fn.Any),
	"to_time": fn.Args(fn.Any, fn.Optional(fn.Any)), "try_to_time": fn.Args(fn.Any, fn.Optional(fn.Any)),
}

func kllNames() string {
	var names []string
	const operations = "merge_agg sketch_agg sketch_get_n sketch_get_quantile sketch_get_rank " +
		"sketch_merge sketch_to_string"
	for operation := range strings.FieldsSeq(operations) {
		for _, element := range []string{"bigint", "double", "float"} {
			names = append(names, "kll_"+operation+"_"+element)
		}
	}
	return strings.Join(names, " ")
}

// refusals are descriptors that say so, lest a real function be reported as misspelt.
func refusals() (defs []*fn.Def) {
	for _, group := range Lacking {
		for _, name := range strings.Fields(group.Names) {
			err := sqlerr.NotImplemented("the function `%s`", name)
			if group.Names == timeNames {
				err = sqlerr.New("UNSUPPORTED_TIME_TYPE", "`%s` needs the TIME type, which is not supported.", name)
			}
			args, known := timeSignatures[name]
			if !known {
				args = fn.Args(fn.Optional(fn.Repeated(fn.Any)))
			}
			refuse := func(*fn.Site) error { return err }
			defs = append(defs, &fn.Def{Name: name, Hidden: true, Args: args, Prepare: refuse})
		}
	}
	return defs
}
