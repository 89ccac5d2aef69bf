package magic

import (
	"cmp"
	"context"
	"regexp"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

const (
	connectUsage = "%connect sc://HOST:PORT"
	pullUsage    = "%pull NAME SQL"
	pushUsage    = "%push NAME [SQL]"
)

var literalToken = regexp.MustCompile(`(?i)token=[^$]`)

func connector(b backend.Backend) (backend.Connector, error) {
	if c, ok := b.(backend.Connector); ok {
		return c, nil
	}
	return nil, sqlerr.NotImplemented("%%connect, %%pull and %%push outside the SQL kernel").
		WithHint("In Python, reach a cluster with SparkSession.builder.remote(...).create().")
}

func connect(ctx context.Context, b backend.Backend, address string) (Output, error) {
	c, err := connector(b)
	if err != nil {
		return Output{}, err
	}
	hasToken := literalToken.MatchString(address)
	if err := substitute(ctx, b, &address); err != nil {
		return Output{}, err
	}
	result, err := c.Connect(ctx, address)
	if err == nil && hasToken {
		result.Warnings = append(result.Warnings,
			"The token is saved with the text of this cell. Keep it in SPARK_CONNECT_AUTHENTICATE_TOKEN instead.")
	}
	return Output{Result: result}, err
}

func pull(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	name, sql := cutWord(arguments)
	if name == "" || beginsQuery(name) {
		return Output{}, misused("%pull needs a name, and then a query.", pullUsage)
	}
	c, err := connector(b)
	if err != nil {
		return Output{}, err
	}
	if err := substitute(ctx, b, &name); err != nil {
		return Output{}, err
	}
	result, err := c.Pull(ctx, name, cmp.Or(sql, name))
	return Output{Result: result}, err
}

func push(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	name, sql := cutWord(arguments)
	if name == "" || beginsQuery(name) {
		return Output{}, misused("%push needs the name of a table, or a name and then a query.", pushUsage)
	}
	c, err := connector(b)
	if err != nil {
		return Output{}, err
	}
	if err := substitute(ctx, b, &name); err != nil {
		return Output{}, err
	}
	result, err := c.Push(ctx, name, sql)
	return Output{Result: result}, err
}
