package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"matchbook/engine/backend"
	"matchbook/kernel/internal/wire"
)

// fileWarnings has the cell that shows each warning about a file, so that no other repeats it.
type fileWarnings map[string]string

// add reports whether a warning is new.
func (w *fileWarnings) add(message, cell string) bool {
	if _, isShown := (*w)[message]; isShown {
		return false
	}
	if *w == nil {
		*w = fileWarnings{}
	}
	(*w)[message] = cell
	return true
}

// screen is what the cells of a notebook show, as far as later cells must know.
type screen struct {
	warnings fileWarnings
	// streams has the cell that shows each streaming query without a name of its own.
	streams map[string]string
}

// cellsOf returns the cell that a request runs, and those that have been deleted since the last one.
// A client that does not say which cell it runs, as JupyterLab does, has them known by their code.
func cellsOf(request *wire.Request, code string) (running string, deleted []string) {
	var metadata struct {
		CellID  string   `json:"cellId"`
		Deleted []string `json:"deletedCells"`
	}
	_ = json.Unmarshal(request.Metadata, &metadata) // a client may put anything there
	return cmp.Or(metadata.CellID, code), metadata.Deleted
}

// clear forgets the outputs of a cell, which are gone, and stops the streaming queries that only they showed.
func (s *screen) clear(ctx context.Context, b backend.Backend, cell string) {
	maps.DeleteFunc(s.warnings, func(_, owner string) bool { return owner == cell })
	for name, owner := range s.streams {
		if owner == cell {
			delete(s.streams, name)
			_, _ = b.(backend.Streamer).Stop(ctx, name) // which started it, and so knows it
		}
	}
}

func (s *screen) addStream(name, cell string) {
	if s.streams == nil {
		s.streams = map[string]string{}
	}
	s.streams[name] = cell
}
