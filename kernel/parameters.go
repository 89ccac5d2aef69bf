package kernel

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// parametersHeading begins the cell that papermill adds to a notebook. No SQL begins so.
// Papermill cannot write SQL, so it is asked for Python: a line of name = literal for each parameter.
const parametersHeading = "# Parameters\n"

var (
	parameterName = regexp.MustCompile(`(?m)^(\w+) = `)
	pythonToken   = regexp.MustCompile(`^(?:float\(['"][-a-z]+['"]\)` + // NaN or an infinity
		`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'` + // a string
		`|-?\d[\d.]*(?:e[-+]?\d+)?` + // a number
		`|\w+|,\s*[\]}]|\S)`) // a word, a last comma with its bracket, or a sign
	pythonWords = map[string]string{
		"True": "true", "False": "false", "None": "NULL",
		"[": "array(", "]": ")", "{": "map(", "}": ")", "(": "(", ")": ")", ":": ", ", ",": ", ",
	}
)

// parametersAsSQL returns the statements that give papermill's parameters to session variables.
// A variable that the notebook has declared keeps its type, and any other is declared.
func parametersAsSQL(ctx context.Context, b backend.Backend, assignments string) (string, error) {
	names, err := b.Names(ctx)
	if err != nil {
		return "", err
	}
	declared := map[string]*types.Type{}
	for _, variable := range names.Variables {
		declared[strings.ToLower(variable.Name)] = variable.Type
	}

	literals := parameterName.Split(assignments, -1)
	if strings.TrimSpace(literals[0]) != "" {
		return "", badParameter(literals[0])
	}

	var sql strings.Builder
	for i, found := range parameterName.FindAllStringSubmatch(assignments, -1) {
		value, ok := pythonAsSQL(literals[i+1])
		if !ok {
			return "", badParameter(found[0] + literals[i+1])
		}
		if t := declared[strings.ToLower(found[1])]; t != nil {
			fmt.Fprintf(&sql, "SET VAR `%s` = CAST(%s AS %s);\n", found[1], value, t.SQL())
		} else {
			fmt.Fprintf(&sql, "DECLARE `%s` = %s;\n", found[1], value)
		}
	}
	return sql.String(), nil
}

func badParameter(text string) error {
	return sqlerr.New("INVALID_PARAMETER_VALUE",
		"This is not a name and a Python literal: %s", strings.TrimSpace(text)).
		WithHint("Run papermill with --language python.")
}

func pythonAsSQL(literal string) (string, bool) {
	var sql strings.Builder
	for literal = strings.TrimSpace(literal); literal != ""; {
		token := pythonToken.FindString(literal)
		literal = strings.TrimSpace(literal[len(token):])
		switch first := token[0]; {
		case pythonWords[token] != "":
			sql.WriteString(pythonWords[token])
		case first == ',':
			sql.WriteString(")")
		case strings.HasPrefix(token, "float("):
			sql.WriteString("double" + token[len("float"):])
		case (first == '"' || first == '\'') && len(token) > 1:
			text, ok := unquotePython(token)
			if !ok {
				return "", false
			}
			sql.WriteString("'" + escapeSQL(text) + "'")
		case strings.ContainsAny(token[len(token)-1:], "0123456789") && strings.ContainsAny(token[:1], "-0123456789"):
			sql.WriteString(token)
		default:
			return "", false
		}
	}
	return sql.String(), sql.Len() > 0
}

// escapeSQL also hides dollar signs, which could begin a substitution.
var escapeSQL = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "$", `\u0024`).Replace

// unquotePython differs from strconv.Unquote in that \xe9 is a character, and not a byte.
func unquotePython(quoted string) (string, bool) {
	var text []rune
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil {
			return "", false
		}
		text = append(text, r)
		rest = tail
	}
	return string(text), true
}
