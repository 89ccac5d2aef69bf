package magic

import (
	"context"
	"slices"

	"matchbook/display"
	"matchbook/engine/backend"
)

func tables(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	if arguments != "" {
		return Output{}, misused("%tables takes no arguments.", "%tables, and a semicolon before another statement")
	}
	names, err := b.Names(ctx)
	if err != nil {
		return Output{}, err
	}
	isResult := func(t backend.Table) bool { return t.Kind == backend.ResultKind }
	return Output{View: display.Tables(slices.DeleteFunc(names.Tables, isResult))}, nil
}
