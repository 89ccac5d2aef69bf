package magic

import (
	"context"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

const streamUsage = "%stream NAME [--once] SQL"

func streamer(b backend.Backend) (backend.Streamer, error) {
	if s, ok := b.(backend.Streamer); ok {
		return s, nil
	}
	return nil, sqlerr.NotImplemented("streams on this back end")
}

func stream(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	name, sql := cutWord(arguments)
	word, rest := cutWord(sql)
	once := name == "--once" || word == "--once"
	if name == "--once" {
		name = word
	}
	if once {
		sql = rest
	}
	isMerge := strings.EqualFold(name+" "+word, "MERGE INTO")
	if sql == "" || isMerge || slices.Contains([]string{"SELECT", "WITH", "FROM", "INSERT"}, strings.ToUpper(name)) {
		return Output{}, misused("%stream needs a name, and then a query.", streamUsage)
	}

	s, err := streamer(b)
	if err != nil {
		return Output{}, err
	}
	if err := substitute(ctx, b, &name); err != nil {
		return Output{}, err
	}
	result, err := s.Stream(ctx, name, sql, once)
	return Output{Result: result}, err
}

func streams(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	if arguments != "" {
		return Output{}, misused("%streams takes no arguments.", "%streams, and a semicolon before another statement")
	}
	s, err := streamer(b)
	if err != nil {
		return Output{}, err
	}
	result, err := s.Streams(ctx)
	return Output{Result: result}, err
}

func stop(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	name, rest := cutWord(arguments)
	if name == "" || rest != "" {
		return Output{}, misused("%stop takes one name.", "%stop NAME")
	}
	s, err := streamer(b)
	if err != nil {
		return Output{}, err
	}
	if err := substitute(ctx, b, &name); err != nil {
		return Output{}, err
	}
	result, err := s.Stop(ctx, name)
	return Output{Result: result}, err
}
