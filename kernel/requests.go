package kernel

import (
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/kernel/internal/assist"
	"matchbook/kernel/internal/cell"
	"matchbook/kernel/internal/magic"
	"matchbook/kernel/internal/wire"
)

type (
	// draft is code that is still being typed. Cursor counts code points.
	draft struct {
		Code   string `json:"code"`
		Cursor int    `json:"cursor_pos"`
	}
	comm struct {
		ID string `json:"comm_id"`
	}
	shutdown struct {
		Restart bool `json:"restart"`
	}
)

// Banner returns the line with which a console opens.
func Banner(version string) string {
	return "Matchbook " + version + ": Spark SQL without a JVM. End a statement with a semicolon, or try %help."
}

func kernelInfo(version string) object {
	return object{
		"status":                 "ok",
		"protocol_version":       wire.ProtocolVersion,
		"implementation":         "matchbook",
		"implementation_version": version,
		"banner":                 Banner(version),
		"help_links":             []object{},
		"supported_features":     []string{},
		"debugger":               false,
		"language_info": object{
			"name": "sql", "version": "4.1", "mimetype": "text/x-sql", "file_extension": ".sql",
			"codemirror_mode": "sql", "pygments_lexer": "sql",
		},
	}
}

func isComplete(d draft) object {
	if cell.IsComplete(d.Code) {
		return object{"status": "complete"}
	}
	return object{"status": "incomplete", "indent": ""}
}

// cursor returns the position in d's code, in bytes.
func (d draft) cursor() int {
	runes := []rune(d.Code)
	return len(string(runes[:max(0, min(d.Cursor, len(runes)))]))
}

// names lists what can be named. While the catalog cannot be read, which a cell would report, there is nothing.
func names(ctx context.Context, b backend.Backend) *backend.Names {
	names, err := b.Names(ctx)
	if err != nil {
		return &backend.Names{}
	}
	names.Tables = slices.DeleteFunc(names.Tables, func(t backend.Table) bool { return magic.IsScratch(t.Name) })
	return names
}

// completionTimeout bounds the wait for a large file's columns, or for Spark.
// JupyterLab itself gives up after a second.
const completionTimeout = time.Second

func complete(ctx context.Context, b backend.Backend, d draft) object {
	ctx, stop := context.WithTimeout(ctx, completionTimeout)
	defer stop()
	matches, from := assist.Complete(ctx, d.Code, d.cursor(), b, names(ctx, b))
	start := utf8.RuneCountInString(d.Code[:from])
	end := utf8.RuneCountInString(d.Code[:d.cursor()])
	texts := make([]string, len(matches))
	kinds := make([]object, len(matches))
	for i, m := range matches {
		texts[i] = m.Text
		kinds[i] = object{"start": start, "end": end, "text": m.Text, "type": m.Kind, "signature": m.Detail}
	}
	return object{
		"status": "ok", "matches": texts, "cursor_start": start, "cursor_end": end,
		"metadata": object{"_jupyter_types_experimental": kinds},
	}
}

func inspect(ctx context.Context, b backend.Backend, d draft) object {
	ctx, stop := context.WithTimeout(ctx, completionTimeout)
	defer stop()
	names := names(ctx, b)
	reply := object{"status": "ok", "found": false, "data": object{}, "metadata": object{}}
	for _, topic := range assist.Topics(d.Code, d.cursor()) {
		if text := magic.Help(topic, names); text != "" {
			reply["found"] = true
			reply["data"] = display.Markdown(text, nil)
			break
		}
	}
	return reply
}
