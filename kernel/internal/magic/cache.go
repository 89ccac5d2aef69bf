package magic

import (
	"context"
	"regexp"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

// cache pins a query or a table under a name; alone, it lists what is pinned.
func cache(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	name, query := cutWord(arguments)
	if name == "" {
		result, err := b.Pinned(ctx)
		return Output{Result: result}, err
	}
	if err := checkPinName(arguments); err != nil {
		return Output{}, err
	}
	if err := substitute(ctx, b, &name); err != nil {
		return Output{}, err
	}
	result, err := b.Pin(ctx, name, query)
	if err != nil && query == "" && barePath.MatchString(name) {
		err = sqlerr.From(err).WithHint("To pin the rows of a file, write %%cache NAME '%s'.", name)
	}
	return Output{Result: result}, err
}

var (
	// fileSource is the start of a quoted path, or of a call that reads one.
	fileSource = regexp.MustCompile(`^(?:['"]|(?i:read_files)\s*\()`)
	barePath   = regexp.MustCompile(`/|\.(?i:csv|tsv|parquet|orc|avro|jsonl?|xlsx|arrow|gz)$`)
)

// checkPinName refuses the arguments of %cache unless they begin with a name, and nothing parts it from the query.
func checkPinName(arguments string) error {
	name, query := cutWord(arguments)
	link, _ := cutWord(query)
	switch {
	case fileSource.MatchString(arguments):
		return misused("%cache needs a name for the rows of a file.", "%cache NAME "+arguments)
	case query != "" && beginsQuery(name), strings.HasPrefix(name, "("):
		return misused("%cache needs a name before the query.", "%cache NAME SQL")
	case link == "=" || strings.EqualFold(link, "AS"):
		return misused("%cache has no "+link+" between the name and the query.", "%cache "+name+" SQL")
	default:
		return nil
	}
}

// uncache releases pinned rows. The name stays, as a view.
func uncache(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	name, rest := cutWord(arguments)
	if name == "" || rest != "" {
		return Output{}, misused("%uncache takes one name.", "%uncache NAME")
	}
	if err := substitute(ctx, b, &name); err != nil {
		return Output{}, err
	}
	result, err := b.Unpin(ctx, name)
	return Output{Result: result}, err
}
