package query

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
	"matchbook/internal/secret"
)

// Report implements analyzer.Catalog.
func (n names) Report(name []string, isDetail bool) (*source.Memory, error) {
	n.uses.ReadsData = true
	t, err := n.table(name)
	if t == nil && err == nil {
		t, err = n.scope.AtPath(name)
	}
	switch {
	case err != nil:
		return nil, err
	case t == nil:
		return nil, n.noTable(name)
	case isDetail:
		return n.scope.Detail(t)
	default:
		return n.scope.History(t, math.MaxInt)
	}
}

var (
	textList = types.Array(types.String, true)
	textMap  = types.Map(types.String, types.String, true)
)

func column(name string, t *types.Type) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

func textStruct(names ...string) *types.Type {
	return types.Struct(slice.Map(names, func(name string) types.Field { return column(name, types.String) })...)
}

// infoColumns follow the version and the time of a commit. They have the names of what its writer says of it.
var infoColumns = []types.Field{
	column("userId", types.String),
	column("userName", types.String),
	column("operation", types.String),
	column("operationParameters", textMap),
	column("job", textStruct("jobId", "jobName", "jobRunId", "runId", "jobOwnerId", "triggerType")),
	column("notebook", textStruct("notebookId")),
	column("clusterId", types.String),
	column("readVersion", types.Long),
	column("isolationLevel", types.String),
	column("isBlindAppend", types.Boolean),
	column("operationMetrics", textMap),
	column("userMetadata", types.String),
	column("engineInfo", types.String),
}

// History returns the rows of DESCRIBE HISTORY.
func (s *Scope) History(t *catalog.Table, limit int) (*source.Memory, error) {
	if t.IsView() || t.Storage == nil {
		return nil, sqlerr.New("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "%s is a view, which has no history.", t.Name)
	}
	opened, err := s.Open(t, nil)
	if err != nil {
		return nil, err
	}
	if table.IsReadOnly(opened) {
		return nil, sqlerr.NotImplemented("DESCRIBE HISTORY for a table in the format %s", t.Storage.Format).
			WithHint("Read %s.history or %[1]s.snapshots.", t.Name)
	}
	maintained, ok := opened.(table.Maintained)
	if !ok {
		return nil, sqlerr.New("DELTA_ONLY_OPERATION",
			"Only a Delta table has a history, and %s is plain %s files.", t.Name, t.Storage.Format)
	}
	entries, err := maintained.History(s.Context, limit)
	if err != nil {
		return nil, err
	}
	redactor := s.Settings.Redactor()
	rows := slice.Map(entries, func(entry table.HistoryEntry) []any {
		row := []any{entry.Version, entry.Time.UnixMicro()}
		for _, c := range infoColumns {
			row = append(row, infoValue(redactor, entry.Info[c.Name], c.Type))
		}
		return row
	})
	columns := []types.Field{column("version", types.Long), column("timestamp", types.Timestamp)}
	return source.MemoryOf(append(columns, infoColumns...), rows), nil
}

// infoValue boxes a value of JSON as a type. It is NULL if it has another shape.
func infoValue(redactor secret.Redactor, value any, t *types.Type) any {
	object, isObject := value.(map[string]any)
	switch flag, isFlag := value.(bool); {
	case value == nil:
		return nil
	case t.Kind == types.StringKind:
		return infoText(value)
	case t.Kind == types.BooleanKind && isFlag:
		return flag
	case t.Kind == types.LongKind:
		if number, err := json.Number(infoText(value)).Int64(); err == nil {
			return number
		}
	case t.Kind == types.StructKind && isObject:
		return slice.Map(t.Fields, func(f types.Field) any { return infoValue(redactor, object[f.Name], f.Type) })
	case t.Kind == types.MapKind && isObject:
		var entries vec.Map
		for _, key := range slices.Sorted(maps.Keys(object)) {
			entries.Keys = append(entries.Keys, key)
			entries.Values = append(entries.Values, infoValue(redactor, redacted(redactor, key, object[key]), t.Elem))
		}
		return entries
	}
	return nil
}

func infoText(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // which was decoded from JSON
	return strings.TrimSpace(text.String())
}

// redacted hides the secrets among the properties that a parameter holds, as an object or as the text of one.
// Other parameters, such as conditions, stay as they are.
func redacted(redactor secret.Redactor, key string, value any) any {
	if secret.IsKey(key) {
		return secret.Redacted
	}
	var object map[string]any
	if value == nil || json.Unmarshal([]byte(infoText(value)), &object) != nil {
		return value
	}
	for name, inner := range object {
		if redactor.Value(name, infoText(inner)) == secret.Redacted {
			object[name] = secret.Redacted
			value = object
		}
	}
	return value
}

var detailColumns = []types.Field{
	column("format", types.String),
	column("id", types.String),
	column("name", types.String),
	column("description", types.String),
	column("location", types.String),
	column("createdAt", types.Timestamp),
	column("lastModified", types.Timestamp),
	column("partitionColumns", textList),
	column("clusteringColumns", textList),
	column("numFiles", types.Long),
	column("sizeInBytes", types.Long),
	column("properties", textMap),
	column("minReaderVersion", types.Int),
	column("minWriterVersion", types.Int),
	column("tableFeatures", textList),
}

// Detail returns the row of DESCRIBE DETAIL.
func (s *Scope) Detail(t *catalog.Table) (*source.Memory, error) {
	if t.IsView() || t.Storage == nil {
		return nil, sqlerr.New("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "%s is a view, which has no files.", t.Name)
	}
	opened, err := s.Open(t, nil)
	if err != nil {
		return nil, err
	}
	if table.IsReadOnly(opened) {
		return nil, sqlerr.NotImplemented("DESCRIBE DETAIL for a table in the format %s", t.Storage.Format).
			WithHint("Write DESCRIBE EXTENDED, or read %s.files.", t.Name)
	}
	values := map[string]any{"format": t.Storage.Format, "location": store.URI(opened.Definition().Location)}
	if !t.ByPath {
		values["name"] = strings.Join(t.Name.Parts(), ".")
	}
	if maintained, ok := opened.(table.Maintained); ok {
		err = s.addLoggedDetail(values, maintained)
	} else if !t.ByPath {
		values["description"] = t.Comment
		values["createdAt"] = t.Created.UnixMicro()
		values["partitionColumns"] = boxedList(catalog.ColumnNames(t.PartitionColumns()))
		values["properties"] = s.boxedProperties(t.Properties)
	}
	row := slice.Map(detailColumns, func(c types.Field) any { return values[c.Name] })
	return source.MemoryOf(detailColumns, [][]any{row}), err
}

func (s *Scope) addLoggedDetail(values map[string]any, t table.Maintained) error {
	detail, err := t.Detail(s.Context)
	if err != nil {
		return err
	}
	m, err := t.Metadata(s.Context)
	if err != nil {
		return err
	}
	if m.Comment != "" {
		values["description"] = m.Comment
	}
	for name, moment := range map[string]*time.Time{"createdAt": detail.Created, "lastModified": detail.Modified} {
		if moment != nil {
			values[name] = moment.UnixMicro()
		}
	}
	dotted := func(path []string) string { return strings.Join(path, ".") }
	values["id"] = detail.ID
	values["partitionColumns"] = boxedList(m.PartitionedBy)
	values["clusteringColumns"] = boxedList(slice.Map(m.ClusteredBy, dotted))
	values["numFiles"] = detail.Files.Count
	values["sizeInBytes"] = detail.Files.Bytes
	values["properties"] = s.boxedProperties(detail.Properties)
	values["minReaderVersion"] = int32(detail.MinReader)
	values["minWriterVersion"] = int32(detail.MinWriter)
	values["tableFeatures"] = boxedList(detail.Features)
	return nil
}

func boxedList(texts []string) []any { return slice.Map(texts, func(text string) any { return text }) }

func (s *Scope) boxedProperties(properties map[string]string) vec.Map {
	shown := s.Settings.Redactor().Map(properties)
	keys := slices.Sorted(maps.Keys(shown))
	return vec.Map{Keys: boxedList(keys), Values: slice.Map(keys, func(key string) any { return shown[key] })}
}
