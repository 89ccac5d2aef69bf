package kernel

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/kernel/internal/magic"
)

// guest runs cells for another kernel, as for IPython's %%sql.
type guest struct {
	backend backend.Backend
	screen  screen

	executionCount int             // of the host's latest cell
	cleared        map[string]bool // the cells whose earlier outputs that one has taken away
}

// NewGuest returns a front end that runs cells on b, with the outputs that they have in Matchbook's own kernel.
func NewGuest(b backend.Backend) backend.Guest {
	return &guest{backend: b, cleared: map[string]bool{}}
}

func (g *guest) Answer(
	ctx context.Context, request backend.HostRequest, publish backend.Publish,
) (reply object, settled <-chan struct{}) {
	var following sync.WaitGroup
	switch request.Type {
	case "execute_request":
		reply = g.execute(ctx, request, publish, &following)
	case "complete_request":
		reply = complete(ctx, g.backend, draft{Code: request.Code, Cursor: request.Cursor})
	case "magics_request":
		reply = listMagics()
	default:
		reply = errorReply(sqlerr.NotImplemented("the request %s", request.Type))
	}

	ended := make(chan struct{})
	go func() {
		following.Wait()
		close(ended)
	}()
	return reply, ended
}

func (g *guest) execute(
	ctx context.Context, request backend.HostRequest, publish backend.Publish, following *sync.WaitGroup,
) object {
	id := cmp.Or(request.CellID, request.Code)
	if request.ExecutionCount != g.executionCount {
		g.executionCount = request.ExecutionCount
		clear(g.cleared)
	}
	for _, gone := range append(request.DeletedCells, id) {
		if !g.cleared[gone] {
			g.cleared[gone] = true
			g.screen.clear(ctx, g.backend, gone)
		}
	}

	watched := &watchedCell{
		notebook:  notebook{publish: publish, executionCount: request.ExecutionCount},
		id:        id,
		screen:    &g.screen,
		hasOutput: true, // the host may have shown something, which erasing a bar must leave
	}
	var to sink = watched
	if !request.CanUpdate {
		to = struct{ sink }{to} // which has no place for a bar or a live output
	}
	r := runner{backend: g.backend, resultName: request.ResultName, to: to, following: following}
	if failure := r.runCell(ctx, request.Code); failure != nil {
		return errorReply(failure)
	}
	return object{"status": "ok", "ends_in_named_result": watched.latest.isNamed}
}

// listMagics gives the help of each magic, by its name.
func listMagics() object {
	help := object{}
	for _, m := range magic.All() {
		help[m.Name] = m.Purpose + "\n\n" + strings.Join(m.Usage, "\n")
	}
	return object{"status": "ok", "magics": help}
}
