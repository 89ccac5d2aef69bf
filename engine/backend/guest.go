package backend

import "context"

// Guest is a front end whose cells stand in the notebook of another kernel, the host. It answers one request at a time.
type Guest interface {
	// Answer returns the content of the reply to a request, and publishes the outputs of a cell meanwhile.
	// Those of a streaming query go on changing after it has returned, until the query ends and settled is closed.
	Answer(ctx context.Context, request HostRequest, publish Publish) (reply map[string]any, settled <-chan struct{})
}

// Publish sends a message of Jupyter's protocol, such as display_data. Any goroutine may call it.
type Publish func(msgType string, content map[string]any)

// HostRequest is what a host asks of a Guest.
type HostRequest struct {
	// Type is execute_request, complete_request or magics_request.
	Type   string `json:"msg_type"`
	Code   string `json:"code"`
	Cursor int    `json:"cursor_pos"` // in code points

	// ExecutionCount numbers the host's cell, which may make many requests.
	ExecutionCount int `json:"execution_count"`
	// ResultName is the name under which later statements find the cell's rows.
	ResultName   string   `json:"result_name"`
	CellID       string   `json:"cell_id"`
	DeletedCells []string `json:"deleted_cells"`
	// CanUpdate is false for a terminal, where an output stays as it was printed.
	CanUpdate bool `json:"can_update"`
}
