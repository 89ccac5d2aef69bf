package store

import (
	"regexp"

	"matchbook/engine/sqlerr"
)

// StandardScheme is that of a program's standard streams, which only a command line has.
const StandardScheme = "stdio"

// The paths of the standard streams. An extension may follow, to name a format.
const (
	StandardInput  = StandardScheme + "://standard/input"
	StandardOutput = StandardScheme + "://standard/output"
)

var (
	namesInput  = regexp.MustCompile(`^(?:-|/dev/stdin)((?:\.\w+)*)$`)
	namesOutput = regexp.MustCompile(`^(?:-|/dev/stdout)((?:\.\w+)*)$`)
)

// orStandardInput returns the path of standard input if a user has named that, and else what they wrote.
func (r Router) orStandardInput(written string) string {
	if match := namesInput.FindStringSubmatch(written); match != nil && r[StandardScheme] != nil {
		return StandardInput + match[1]
	}
	return written
}

// ResolveTarget is Resolve for one file that is to be written. That may be standard output.
func (r Router) ResolveTarget(written string) (string, error) {
	match := namesOutput.FindStringSubmatch(written)
	switch {
	case match == nil:
		return r.Resolve(written)
	case r[StandardScheme] == nil:
		return "", sqlerr.New("INVALID_MAGIC_ARGUMENTS", "Only `matchbook sql` has a standard output to write to.").
			WithHint("Name a file.")
	default:
		return r.Resolve(StandardOutput + match[1])
	}
}

// NamesStandardOutput reports whether ResolveTarget takes what a user wrote for standard output.
func NamesStandardOutput(written string) bool { return namesOutput.MatchString(written) }
