package plaintext

import (
	"io"
	"regexp"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// serDe is what Hive's formats of text share: each line is a row, and the files do not say what the columns are.
type serDe struct {
	job     format.Job
	framing lines.Framing
	env     plan.Env
	// timestamps read the further spellings that the property timestamp.formats lists.
	timestamps []func(t *types.Type) codec.Parser
}

// TextProperties are those of a Hive table that bear on how any of its formats of text is read.
var TextProperties = []string{
	"skip.header.line.count", "skip.footer.line.count", "serialization.encoding", "timestamp.formats",
	"textinputformat.record.delimiter",
}

func newSerDe(job format.Job, o *codec.Options, env plan.Env) serDe {
	s := serDe{job: job, env: env}
	s.env.Mode = plan.Try
	var err error
	skipped := o.Text("0", "skip.header.line.count")
	s.framing.Skip, err = strconv.Atoi(skipped)
	if err != nil || s.framing.Skip < 0 {
		o.Refuse("skip.header.line.count", skipped, "a whole number")
	}
	if o.Text("0", "skip.footer.line.count") != "0" {
		o.Fail(sqlerr.NotImplemented("the property skip.footer.line.count"))
	}
	if end := o.Text("\n", "line.delim"); end != "\n" {
		o.Refuse("LINES TERMINATED BY", end, `'\n'`)
	}
	s.framing.Break = o.Text("", "textinputformat.record.delimiter")
	s.framing.Encoding = lines.EncodingBy(o, "serialization.encoding")
	for pattern := range strings.FieldsFuncSeq(o.Text("", "timestamp.formats"), func(c rune) bool { return c == ',' }) {
		s.timestamps = append(s.timestamps, timestampParser(o, pattern, env))
	}
	return s
}

// timestampParser takes one of Joda's patterns, which are Spark's but for the zone, or the word millis.
func timestampParser(o *codec.Options, pattern string, env plan.Env) func(*types.Type) codec.Parser {
	if pattern == "millis" {
		return func(*types.Type) codec.Parser { return parseMillis }
	}
	pattern = strings.ReplaceAll(pattern, "ZZ", "XXX")
	own := codec.NewOptions(map[string]string{"timestampFormat": pattern, "timestampNTZFormat": pattern})
	values := codec.ValuesOf(own, env)
	if own.Err() != nil {
		o.Refuse("timestamp.formats", pattern, "patterns such as yyyy-MM-dd'T'HH:mm:ss, between commas")
	}
	return values.Parser
}

func parseMillis(text string) any {
	const most = 1 << 53
	whole, _, _ := strings.Cut(text, ".")
	millis, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || millis > most || millis < -most {
		return nil
	}
	return millis * 1000
}

// Infer finds nothing.
func (serDe) Infer([]format.File) ([]types.Field, error) { return nil, nil }

// Extension implements format.Format.
func (serDe) Extension() string { return ".txt" }

// rowReader fills a row with the boxed values of one record.
type rowReader func(at *lines.Cursor, row []any) error

// open returns the rows of a file. Each worker has a reader of its own, for the columns that are read.
func (s serDe) open(f format.File, wanted []types.Field, newReader func(read []source.Field) rowReader) format.Part {
	return lines.NewPart(s.job, f, wanted, s.framing, func(read []source.Field) lines.Decoder {
		readRow := newReader(read)
		row := make([]any, len(read))
		return func(at *lines.Cursor, rows *lines.Rows) error {
			clear(row)
			if err := readRow(at, row); err != nil {
				return err
			}
			rows.Add(row)
			return nil
		}
	})
}

// The spellings that Hive reads are fewer than those of CAST.
var (
	hiveInteger   = regexp.MustCompile(`^([+-]?\d*)(?:\.\d*)?$`)
	hiveFloat     = regexp.MustCompile(`^\s*[+-]?(?:NaN|Infinity|[\d.].*)\s*$`)
	hiveDate      = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?$`)
	hiveTimestamp = regexp.MustCompile(`^\s*\d{4}-\d\d?-\d\d? \d\d?:\d\d?:\d\d?(?:\.\d{1,9})?\s*$`)
)

// scalarReader reads values as Hive does, for one worker. What is malformed is NULL.
type scalarReader struct {
	serDe
	parsers map[types.Kind][]codec.Parser
}

func (s serDe) newScalarReader() *scalarReader {
	return &scalarReader{s, map[types.Kind][]codec.Parser{}}
}

func (r *scalarReader) read(text string, t *types.Type) any {
	isSpelledWell := true
	switch {
	case t.IsIntegral():
		text, isSpelledWell = wholePart(text)
	case t.IsFloating():
		isSpelledWell = hiveFloat.MatchString(text)
	case t.Kind == types.DecimalKind:
		isSpelledWell = strings.TrimSpace(text) == text
	case t.Kind == types.BooleanKind:
		isSpelledWell = strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	case t.Kind == types.DateKind:
		isSpelledWell = hiveDate.MatchString(text)
	case t.IsDatetime() && !hiveTimestamp.MatchString(text):
		return r.listedTimestamp(text, t)
	}
	if !isSpelledWell {
		return nil
	}
	return r.cast(text, t)
}

func (s serDe) cast(text string, t *types.Type) any {
	value, _ := cast.Value(text, types.String, t, s.env) // TRY mode gives NULL for an error
	return value
}

// wholePart cuts the fraction off a number.
func wholePart(text string) (string, bool) {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return text, true
	}
	match := hiveInteger.FindStringSubmatch(text)
	switch {
	case match == nil || !strings.ContainsAny(text, "0123456789"):
		return "", false
	case strings.Trim(match[1], "+-") == "":
		return "0", true
	default:
		return match[1], true
	}
}

// listedTimestamp tries the spellings of timestamp.formats.
func (r *scalarReader) listedTimestamp(text string, t *types.Type) any {
	if r.parsers[t.Kind] == nil {
		for _, newParser := range r.timestamps {
			r.parsers[t.Kind] = append(r.parsers[t.Kind], newParser(t))
		}
	}
	for _, parse := range r.parsers[t.Kind] {
		if value := parse(text); value != nil {
			return value
		}
	}
	return nil
}

// character returns a separator as Hive reads one: a small number is its code, and else the first byte counts.
func character(o *codec.Options, fallback byte, keys ...string) byte {
	written := o.Text("", keys...)
	if code, err := strconv.ParseInt(written, 10, 8); err == nil {
		return byte(code)
	}
	return append([]byte(written), fallback)[0]
}

// writeLines returns a writer of one line for each row, after as many empty ones as a reader will skip.
func (s serDe) writeLines(w io.Writer, newAppender func() codec.RowAppender) (format.Writer, error) {
	return s.framing.NewWriter(w, newAppender, make([]string, s.framing.Skip)...)
}
