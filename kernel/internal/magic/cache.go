package magic

import (
	"context"

	"matchbook/engine/backend"
)

// cache pins a query or a table under a name; alone, it lists what is pinned.
func cache(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	name, query := cutWord(arguments)
	if name == "" {
		result, err := b.Pinned(ctx)
		return Output{Result: result}, err
	}
	if query != "" && beginsQuery(name) {
		return Output{}, misused("%cache needs a name before the query.", "%cache NAME SQL")
	}
	if err := substitute(ctx, b, &name); err != nil {
		return Output{}, err
	}
	result, err := b.Pin(ctx, name, query)
	return Output{Result: result}, err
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
