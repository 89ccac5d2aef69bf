package fn

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Matcher lifts a test of the first argument against the second, which is compiled only when it changes.
func Matcher(compile func(pattern string) (func(string) bool, error)) Impl {
	return func(c *plan.Call) Body {
		compiled := Memo(compile)
		body := total(func(in Input, out *vec.Vector) error {
			out.AddNulls(in.Args...)
			texts := in.Args[0]
			spans := vec.Values[vec.Span](texts)
			patterns := in.Args[1]
			results := vec.Values[bool](out)
			var matches func(string) bool

			for from, to := range in.stretches(out) {
				for i := from; i < to; i++ {
					if matches == nil || !patterns.Const {
						var err error
						matches, err = compiled(patterns.Str(i))
						if err != nil {
							return err
						}
					}
					results[i] = matches(texts.Text(spans[i]))
				}
			}
			return nil
		})

		body.CanFail = true
		if pattern, ok := LiteralText(c.Args[1]); ok {
			_, err := compiled(pattern)
			body.CanFail = err != nil
		}
		return body
	}
}

// LiteralText returns the value of a string literal.
func LiteralText(e plan.Expr) (text string, ok bool) {
	if literal, isLiteral := e.(*plan.Literal); isLiteral && literal.T.Kind == types.StringKind {
		text, ok = literal.Value.(string)
	}
	return text, ok
}

// Strings boxes texts as an array.
func Strings(texts []string) []any {
	boxed := make([]any, len(texts))
	for i, text := range texts {
		boxed[i] = text
	}
	return boxed
}

// Go cannot recover from running out of memory, so what a function builds is bounded. Like
// running out of memory, passing a bound does not make a function one that CanFail.
const (
	MaxTextBytes  = 256 << 20
	MaxElements   = 16 << 20
	maxBatchBytes = 1 << 30
	SliceBytes    = 2 * vec.BatchBytes // for a batch that can be evaluated in slices instead
)

// ErrTooLong is the error for a string of more than MaxTextBytes.
var ErrTooLong = sqlerr.New("EXCEED_LIMIT_LENGTH",
	"The string would be longer than the limit of %d MiB.", MaxTextBytes>>20)

// ErrTooManyElements is the error for an array of more than MaxElements.
var ErrTooManyElements = sqlerr.New("COLLECTION_SIZE_LIMIT_EXCEEDED.FUNCTION",
	"The array would have more than the limit of %d elements.", MaxElements)

// ErrBatchTooLarge is the error for results that outgrow their Input's Room. The evaluator then tries fewer rows.
var ErrBatchTooLarge = sqlerr.New("EXCEED_LIMIT_LENGTH",
	"The function's results for one batch of rows take more than the limit of 1 GiB.")

// CheckBatch tells a loop whose results may far outgrow its arguments when to stop: at an interrupt, or at the limit.
func CheckBatch(in Input, out *vec.Vector) error {
	if err := in.Admit(int(out.Bytes())); err != nil {
		return err
	}
	return in.Context.Err()
}

// Join is strings.Join, within MaxTextBytes.
func Join(parts []string, separator string) (string, error) {
	size := (len(parts) - 1) * len(separator)
	for _, part := range parts {
		size += len(part)
	}
	if size > MaxTextBytes {
		return "", ErrTooLong
	}
	return strings.Join(parts, separator), nil
}
