package magic

import (
	"context"

	"matchbook/engine/backend"
)

const exportUsage = "%export [--force] PATH SQL"

func export(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	force := false
	cutForce := func() {
		if word, rest := cutWord(arguments); word == "--force" {
			force = true
			arguments = rest
		}
	}

	var path string
	cutForce()
	path, arguments = cutPath(arguments)
	cutForce()
	if path == "" || arguments == "" {
		return Output{}, misused("%export needs a path and a query.", exportUsage)
	}
	if err := substitute(ctx, b, &path); err != nil {
		return Output{}, err
	}

	result, err := b.Export(ctx, arguments, path, force)
	return Output{Result: result}, err
}
