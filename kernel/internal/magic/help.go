package magic

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

const introduction = "A cell holds Spark SQL statements and magics, separated by semicolons. " +
	"The result of cell 7 is the table `_7`, and the latest is `_`. " +
	"Read a file with `SELECT * FROM 'orders.csv'`, or with options through `read_files`.\n\n" +
	"Tab completes a name, and Shift-Tab describes it. " +
	"See also `%help functions`, `%help settings`, and `%help` with the name of a magic, " +
	"function, table or setting.\n\n"

func help(ctx context.Context, b backend.Backend, topic string) (Output, error) {
	if err := substitute(ctx, b, &topic); err != nil {
		return Output{}, err
	}
	names, err := b.Names(ctx)
	if err != nil { // help on magics is wanted most when Spark cannot be reached
		names = new(backend.Names)
		if ctx.Err() != nil || topic != "" && Help(topic, names) == "" {
			return Output{}, err
		}
	}

	var text strings.Builder
	switch strings.ToLower(topic) {
	case "":
		text.WriteString(introduction)
		for _, m := range All() {
			fmt.Fprintf(&text, "- %s: %s\n", code(m.Usage[0]), m.Purpose)
		}
	case "functions":
		for _, f := range names.Functions {
			text.WriteString(code(f.Name) + " ")
		}
	case "settings":
		for _, s := range names.Settings {
			text.WriteString("- " + settingHelp(s))
		}
	default:
		text.WriteString(Help(topic, names))
	}

	if text.Len() == 0 {
		return Output{}, noHelp(topic, names)
	}
	return Output{View: display.Markdown(text.String(), nil)}, nil
}

func noHelp(topic string, names *backend.Names) error {
	err := sqlerr.New("INVALID_MAGIC_ARGUMENTS", "There is no help on `%s`.", topic)
	if nearest := sqlerr.Nearest(topic, topics(names)); nearest != "" {
		return err.WithHint("Did you mean `%s`?", nearest)
	}
	return err.WithHint("%%help lists the magics, and %%help functions the functions.")
}

func topics(names *backend.Names) []string {
	topics := []string{"functions", "settings"}
	for _, m := range All() {
		topics = append(topics, m.Name)
	}
	for _, f := range names.Functions {
		topics = append(topics, f.Name)
	}
	return topics
}

// Help returns, as Markdown, what is known of the table, function, setting, rule or magic of a name; or "".
func Help(topic string, names *backend.Names) string {
	topic = strings.ToLower(topic)
	for _, t := range names.Tables {
		if t.InScope && t.Name == topic || t.Database+"."+t.Name == topic {
			return tableHelp(t)
		}
	}

	for _, f := range names.Functions {
		if f.Name == topic {
			return functionHelp(f)
		}
	}

	for _, s := range names.Settings {
		if strings.EqualFold(s.Key, topic) {
			return settingHelp(s)
		}
	}

	for _, r := range names.Rules {
		if strings.EqualFold(r.Name, topic) {
			return code(r.Name) + ": " + prose(r.Doc) + "\n"
		}
	}

	for _, m := range All() {
		if m.Name == strings.TrimLeft(topic, "%") {
			return indented(m.Usage) + m.Purpose + "\n"
		}
	}
	return ""
}

func tableHelp(t backend.Table) string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = strings.TrimSuffix(fmt.Sprintf("%s %s  -- %s", c.Name, c.Type, c.Comment), "  -- ")
	}
	return fmt.Sprintf("%s is a %s. %s\n\n", code(t.Name), t.Kind, prose(t.Comment)) + indented(columns)
}

func functionHelp(f backend.Function) string {
	var examples []string
	for _, sql := range slices.Sorted(maps.Keys(f.Examples)) {
		examples = append(examples, sql+"  -- "+f.Examples[sql])
	}
	text := indented([]string{f.Signature}) + prose(f.Doc) + "\n\n"
	if examples != nil {
		text += indented(examples)
	}
	for _, o := range f.Options {
		text += "- " + code(o.Name+" => "+o.Example) + ": " + prose(o.Meaning) + "\n"
	}
	return text
}

func settingHelp(s backend.Setting) string {
	return fmt.Sprintf("%s: %s\n", code(s.Key+" = "+s.Value), prose(s.Meaning))
}

// code, indented and prose keep text from being read as Markdown.
func code(text string) string {
	if strings.Contains(text, "`") {
		return prose(text)
	}
	return "`" + text + "`"
}

func indented(lines []string) string {
	return "    " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n    ") + "\n\n"
}

var prose = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "<", `\<`, " _", ` \_`, "\n", " ").Replace
