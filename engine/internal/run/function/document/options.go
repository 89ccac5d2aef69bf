package document

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// lackedOptions change Spark's answers, and so must not pass unnoticed as other unknown ones do.
// Each is listed with the values that ask for what happens anyway.
var lackedOptions = map[string][]string{
	"locale": {"en", "en-us"}, "unescapedquotehandling": {"stop_at_delimiter"}, "chartoescapequoteescaping": nil,
	"singlevariantcolumn": nil, "writenonasciicharacterascodepoint": {"false"},
	"maxnestingdepth": {"1000"}, "maxnumlen": nil, "maxstringlen": nil,
	"ignorenamespace": {"false"}, "wildcardcolname": nil, "rowvalidationxsdpath": nil,
}

// foldOptions checks argument i, if there is one, as a constant map of options that read accepts.
func foldOptions[T any](s *fn.Site, i int, read func(*codec.Options, plan.Env) T) error {
	if i >= len(s.Args) {
		return nil
	}
	switch t := s.Type(i); {
	case t.Kind != types.MapKind || !plan.Foldable(s.Args[i]):
		return sqlerr.New("INVALID_OPTIONS.NON_MAP_FUNCTION",
			"The options of `%s` must be written as map('name', 'value').", s.Name)
	case t.Key.Kind != types.NullKind && (t.Key.Kind != types.StringKind || t.Elem.Kind != types.StringKind):
		return sqlerr.New("INVALID_OPTIONS.NON_STRING_TYPE",
			"The names and values of options must be strings, not %s.", t.SQL())
	}

	s.Value(i) // folds it to a literal
	if s.Err() != nil {
		return nil
	}

	o := optionsIn(s.Args, i)
	read(o, s.Env)
	if err := o.Err(); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(lackedOptions)) {
		if value, given := o.Lookup(key); given && !slices.Contains(lackedOptions[key], strings.ToLower(value)) {
			return sqlerr.NotImplemented("the option %s of `%s`", key, s.Name)
		}
	}
	return nil
}

// optionsIn returns the options that foldOptions left as argument i.
func optionsIn(args []plan.Expr, i int) *codec.Options {
	written := map[string]string{}
	if i < len(args) {
		m, _ := args[i].(*plan.Literal).Value.(vec.Map)
		for entry, key := range m.Keys {
			written[strings.ToLower(key.(string))], _ = m.Values[entry].(string) // the last spelling of a key wins
		}
	}
	return codec.NewOptions(written)
}

var (
	charsets = []string{"iso-8859-1", "us-ascii", "utf-8", "utf-16", "utf-16be", "utf-16le", "utf-32"}
	codecs   = []string{"none", "uncompressed", "bzip2", "deflate", "gzip", "lz4", "snappy"}
)

// checkFileOptions checks the options that mean something only for files, among them the given flags.
// Spark's functions take them, and refuse a bad value all the same.
func checkFileOptions(o *codec.Options, flags ...string) {
	for _, key := range append(flags, "ignoreCorruptFiles", "ignoreMissingFiles") {
		o.Flag(false, key)
	}
	ratio := o.Text("1", "samplingRatio")
	if _, err := cast.Value(ratio, types.String, types.Double, plan.Env{Mode: plan.ANSI}); err != nil {
		o.Refuse("samplingRatio", ratio, "a number")
	}
	name := o.Text("none", "compression", "codec")
	if !slices.Contains(codecs, strings.ToLower(name)) && !strings.HasPrefix(name, "org.apache.hadoop.io.compress.") {
		o.Fail(sqlerr.New("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
			"The compression must be one of %s, not '%s'.", strings.Join(codecs, ", "), name))
	}
}

func checkEncoding(o *codec.Options) {
	if name := o.Text("utf-8", "encoding", "charset"); !slices.Contains(charsets, strings.ToLower(name)) {
		o.Fail(sqlerr.New("INVALID_PARAMETER_VALUE.CHARSET",
			"The encoding must be one of %s, not '%s'.", strings.Join(charsets, ", "), name))
	}
}

func wholeOption(o *codec.Options, fallback int, key string) int {
	written, given := o.Lookup(key)
	if !given {
		return fallback
	}
	n, err := strconv.ParseInt(written, 10, 32)
	if err != nil {
		o.Refuse(key, written, "a whole number")
	}
	return int(n)
}
