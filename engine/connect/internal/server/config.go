package server

import (
	"context"
	"strconv"
	"strings"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/frame"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/sqlerr"
)

// sparkDefaults are settings that the engine only stores, and that clients expect to have a value.
var sparkDefaults = map[string]string{
	"spark.app.name": "Matchbook",
	"spark.connect.session.planCompression.defaultAlgorithm":           "NONE",
	"spark.connect.session.planCompression.threshold":                  "-1",
	"spark.sql.adaptive.enabled":                                       "true",
	"spark.sql.adaptive.coalescePartitions.enabled":                    "true",
	"spark.sql.adaptive.skewJoin.enabled":                              "true",
	"spark.sql.broadcastTimeout":                                       "300000ms",
	"spark.sql.crossJoin.enabled":                                      "true",
	"spark.sql.parquet.compression.codec":                              "snappy",
	"spark.sql.parquet.mergeSchema":                                    "false",
	"spark.sql.storeAssignmentPolicy":                                  "ANSI",
	"spark.sql.execution.arrow.maxRecordsPerBatch":                     "10000",
	"spark.sql.execution.arrow.pyspark.enabled":                        "false",
	"spark.sql.execution.arrow.pyspark.selfDestruct.enabled":           "false",
	"spark.sql.execution.arrow.useLargeVarTypes":                       "false",
	"spark.sql.execution.pandas.convertToArrowArraySafely":             "true",
	"spark.sql.execution.pandas.inferPandasDictAsMap":                  "false",
	"spark.sql.execution.pandas.structHandlingMode":                    "legacy",
	"spark.sql.execution.pyspark.binaryAsBytes":                        "true",
	"spark.sql.execution.pythonUDF.arrow.enabled":                      "false",
	"spark.sql.execution.pythonUDF.pandas.intToDecimalCoercionEnabled": "false",
	"spark.sql.execution.pythonUDTF.arrow.enabled":                     "false",
	"spark.sql.files.maxPartitionBytes":                                "134217728b",
	"spark.sql.pyspark.inferNestedDictAsStruct.enabled":                "false",
	"spark.sql.pyspark.jvmStacktrace.enabled":                          "false",
	"spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled":  "false",
	"spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled":       "false",
	"spark.sql.pyspark.plotting.max_rows":                              "1000",
	"spark.sql.connect.serverStacktrace.enabled":                       "false",
	"spark.sql.repl.eagerEval.enabled":                                 "false",
	"spark.sql.repl.eagerEval.maxNumRows":                              "20",
	"spark.sql.repl.eagerEval.truncate":                                "20",
	"spark.sql.session.localRelationBatchOfChunksSizeBytes":            "1073741824",
	"spark.sql.session.localRelationCacheThreshold":                    "1048576",
	"spark.sql.session.localRelationChunkSizeBytes":                    "16777216",
	"spark.sql.session.localRelationChunkSizeRows":                     "10000",
	"spark.sql.shuffle.partitions":                                     "200",
	"spark.sql.timestampType":                                          "TIMESTAMP_LTZ",
}

func config(
	ctx context.Context, session *clientSession, request *pb.ConfigRequest,
) (*pb.ConfigResponse, error) {
	response := &pb.ConfigResponse{Session: request.Session, ServerSession: session.serverID}
	operation := request.GetOperation()
	if operation.GetSet() != nil || operation.GetUnset() != nil {
		return response, session.do(ctx, func(st statement) error {
			return configuration{st.Settings, response}.change(operation)
		})
	}
	settings := *session.settings.Load()
	settings.Refresh()
	return response, configuration{&settings, response}.read(operation)
}

// configuration is one call about a session's settings.
type configuration struct {
	settings *conf.Settings
	response *pb.ConfigResponse
}

func (c configuration) change(operation *pb.ConfigRequest_Operation) error {
	for _, setting := range operation.GetSet().GetSettings() {
		if err := c.set(setting, operation.Set.Silent); err != nil {
			return err
		}
	}
	for _, key := range operation.GetUnset().GetKeys() {
		if err := c.settings.Reset(key); err != nil {
			return err
		}
	}
	return nil
}

func (c configuration) read(operation *pb.ConfigRequest_Operation) error {
	for _, key := range operation.GetRequire().GetKeys() {
		if c.value(key) == nil {
			return sqlerr.New("SQL_CONF_NOT_FOUND", "The setting `%s` has no value.", key)
		}
		c.answer(key, c.value(key))
	}
	for _, key := range operation.GetGet().GetKeys() {
		c.answer(key, c.value(key))
	}
	for _, fallback := range operation.GetGetOrElse().GetSettings() {
		c.answer(fallback.Key, c.valueOrElse(fallback))
	}
	for _, key := range operation.GetIsModifiable().GetKeys() {
		isModifiable := conf.Meaning(key) != "" || strings.HasPrefix(key, "spark.sql.") && sparkDefaults[key] != ""
		c.answer(key, new(strconv.FormatBool(isModifiable)))
	}
	if list := operation.GetList(); list != nil {
		c.list(list.Prefix)
	}
	return nil
}

func (c configuration) set(setting *pb.Setting, isSilent bool) error {
	if setting.Value == nil {
		return sqlerr.New(frame.IllegalArgument, "The setting `%s` needs a value.", setting.Key)
	}
	warning, err := c.settings.Set(setting.Key, *setting.Value)
	if err != nil && isSilent {
		warning, err = sqlerr.From(err).Message, nil
	}
	if warning != "" && !strings.EqualFold(*setting.Value, sparkDefaults[setting.Key]) {
		c.response.Warnings = append(c.response.Warnings, warning)
	}
	return err
}

func (c configuration) value(key string) *string {
	if value, ok := c.settings.Get(key); ok {
		return &value
	}
	if value, ok := sparkDefaults[key]; ok {
		return &value
	}
	return nil
}

// valueOrElse prefers the client's fallback to a default, as Spark does.
func (c configuration) valueOrElse(fallback *pb.Setting) *string {
	if _, isSet := c.settings.Values()[fallback.Key]; isSet {
		return c.value(fallback.Key)
	}
	return fallback.Value
}

func (c configuration) list(prefix string) {
	for _, key := range c.settings.Changed() {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			c.answer(rest, c.value(key))
		}
	}
}

func (c configuration) answer(key string, value *string) {
	c.response.Settings = append(c.response.Settings, &pb.Setting{Key: key, Value: value})
}
