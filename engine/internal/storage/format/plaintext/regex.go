package plaintext

import (
	"io"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/regex"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Regex is Hive's RegexSerDe: the groups of a pattern that matches a whole line are its columns.
type Regex struct {
	serDe
	pattern string
	groups  int
}

// RegexProperties are the keys of its options.
var RegexProperties = []string{"input.regex", "input.regex.case.insensitive"}

// NewRegex returns the format that the SerDe's properties describe.
func NewRegex(job format.Job, o *codec.Options, env plan.Env) *Regex {
	written, isGiven := o.Lookup("input.regex")
	if !isGiven {
		o.Refuse("input.regex", "", "a regular expression with a group for each column")
	}
	o.Lookup("output.format.string") // which serves only to write
	flags := "(?s)"
	if o.Flag(false, "input.regex.case.insensitive") {
		flags = "(?si)"
	}
	r := &Regex{serDe: newSerDe(job, o, env), pattern: flags + `\A(?:` + written + `)\z`}
	for _, text := range []string{written, r.pattern} { // the first alone shows a parenthesis too many
		compiled, err := regex.Compile(text)
		if err != nil {
			o.Fail(err)
			break
		}
		r.groups = compiled.Groups()
	}
	return r
}

// Holds implements format.Format.
func (*Regex) Holds(t *types.Type) bool {
	return t.IsNumeric() || t.IsDatetime() || t.Kind == types.StringKind || t.Kind == types.BooleanKind
}

// Open gives a row of NULLs for a line that does not match, as Hive does.
func (r *Regex) Open(f format.File, wanted []types.Field) (format.Part, error) {
	if len(wanted) != r.groups {
		return nil, sqlerr.New("INVALID_OPTIONS.INVALID_VALUE",
			"The pattern in input.regex has %d groups, but the table has %d columns.", r.groups, len(wanted))
	}
	return r.open(f, wanted, func(read []source.Field) rowReader {
		pattern, _ := regex.Compile(r.pattern) // as it was before
		scalars := r.newScalarReader()
		return func(at *lines.Cursor, row []any) error {
			groups, err := pattern.FirstMatch(r.job.Context, at.Record)
			if groups == nil && err == nil {
				at.Advise("unmatched", "%s does not match input.regex, so its row is all NULL.", at.Place)
			}
			for i := 0; i < len(read) && groups != nil; i++ {
				if group := groups[read[i].Column+1]; group != nil {
					row[i] = groupValue(scalars, *group, wanted[read[i].Column].Type)
				}
			}
			return err
		}
	}), nil
}

// groupValue differs from other SerDes for two types, which it reads as Java does.
func groupValue(scalars *scalarReader, text string, t *types.Type) any {
	if t.Kind == types.BooleanKind {
		return strings.EqualFold(text, "true")
	}
	if _, err := strconv.ParseInt(text, 10, 64); t.IsIntegral() && err != nil {
		return nil
	}
	return scalars.read(text, t)
}

// NewWriter implements format.Format.
func (*Regex) NewWriter(io.Writer, []types.Field) (format.Writer, error) {
	return nil, sqlerr.NotImplemented("writing rows through RegexSerDe").WithHint("LOAD DATA adds whole files.")
}
