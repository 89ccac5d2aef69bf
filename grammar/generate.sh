#!/bin/sh
# Regenerates engine/internal/compile/parser/generated from the grammar. Needs ANTLR 4.13.2 on the PATH as antlr4.
set -eu
cd "$(dirname "$0")"
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

cp ./*.g4 "$out"
for grammar in SqlLexer.g4 SqlParser.g4; do
	(cd "$out" && antlr4 -Werror -Dlanguage=Go -package generated -no-listener -no-visitor "$grammar")
done

# ANTLR ends each rule with a goto that is never reached, only so that its label
# is used. go vet rejects that, so the goto moves to where it is merely never taken.
for file in sql_lexer.go sql_parser.go; do
	sed -e '/goto errorExit \/\/ Trick/d' -e 's/^errorExit:$/if false {\ngoto errorExit\n}\nerrorExit:/' "$out/$file" |
		gofmt >"../engine/internal/compile/parser/generated/$file"
done
