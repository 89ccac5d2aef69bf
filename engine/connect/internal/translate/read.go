package translate

import (
	"cmp"
	"maps"
	"strings"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (t *Translator) read(r *pb.Read) plan.Node {
	switch {
	case r.Streaming:
		refuse(streaming)
	case r.Table != nil:
		return &plan.UnresolvedRelation{Name: tableName(r.Table.Name).Parts, Options: r.Table.Options}
	case r.Files == nil:
		invalid("The plan reads neither a table nor files.")
	}
	return t.load(r.Files)
}

func (t *Translator) load(r *pb.Read_Files) plan.Node {
	files := &plan.Files{
		Format: formatName(cmp.Or(r.GetFormat(), t.scope.Settings.DefaultFormat)),
		Paths:  r.Paths,
		Schema: t.declaredColumns(r.GetSchema()),
	}
	if files.Format == "jdbc" {
		refuse("reading through JDBC")
	}
	options := maps.Clone(r.Options)
	if path, isGiven := takeOption(options, "path"); isGiven {
		if len(r.Paths) > 0 {
			reject("_LEGACY_ERROR_TEMP_1306", "Give either the option path or the paths of load(), not both.")
		}
		files.Paths = []string{path}
	}

	switch {
	case files.Format == "kafka" && len(files.Paths) > 0:
		reject("ILLEGAL_ARGUMENT", "Kafka is read by the option subscribe, and has no paths.")
	case files.Format == "kafka":
	case len(files.Paths) == 0 && files.Schema == nil:
		reject("UNABLE_TO_INFER_SCHEMA", "spark.read has neither a path nor a schema.")
	case len(files.Paths) == 0:
		return boxed(files.Schema, nil)
	case files.Format == "iceberg" && len(files.Paths) == 1 && !strings.Contains(files.Paths[0], "/"):
		return &plan.UnresolvedRelation{Name: tableName(files.Paths[0]).Parts, Options: options}
	}
	for _, path := range files.Paths {
		checkPath(path)
	}
	return &plan.UnresolvedRelation{Files: files, Options: options}
}

// checkPath keeps an empty path from standing for the working folder.
func checkPath(path string) {
	if path == "" {
		reject("ILLEGAL_ARGUMENT", "A path cannot be empty.")
	}
}

// declaredColumns returns those of a reader's schema, or nil for none. As in Spark, any of them may be NULL.
func (t *Translator) declaredColumns(text string) []types.Field {
	if text == "" {
		return nil
	}
	schema := must(ParseSchema(text))
	if schema.Kind != types.StructKind {
		invalid("A reader's schema is a list of columns, not %s.", schema.SQL())
	}
	if !coerce.Unbounded(schema).Equal(schema) {
		reject("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "Only a table can have CHAR or VARCHAR. Write STRING.")
	}
	check(resolve.CheckDistinct(t.scope, catalog.Columns(schema.Fields)))
	return coerce.Nullable(schema).Fields
}

// formatPackages begin the long names that older programs give to formats.
var formatPackages = []string{"com.databricks.spark.", "org.apache.spark.sql."}

func formatName(written string) string {
	name := strings.ToLower(written)
	for _, prefix := range formatPackages {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

// takeOption removes an option, in any letter case, and returns its value.
func takeOption(options map[string]string, name string) (value string, isGiven bool) {
	for key := range options {
		if strings.EqualFold(key, name) {
			value, isGiven = options[key], true
			delete(options, key)
		}
	}
	return value, isGiven
}

// parse is a relation that only clients on the JVM send.
func (t *Translator) parse(*pb.Parse) plan.Node {
	panic(failure{sqlerr.NotImplemented("spark.read of a Dataset of strings").WithHint("Use from_json or from_csv.")})
}
