package stream

import (
	"encoding/json"
	"fmt"

	"matchbook/engine/sqlerr"
)

// checkpointVersion goes up when an older Matchbook would misread a checkpoint. Format 2 has the positions that tell
// one file or Kafka cluster from another. Format 3 has the state in runs, which later checkpoints share.
const checkpointVersion = 3

// checkpoint is all that a query needs to go on after the rows that were committed with it.
type checkpoint struct {
	Version   int          `json:"version"`
	Query     string       `json:"query,omitempty"` // only if there is state, which means nothing to another query
	Watermark int64        `json:"watermark"`
	Inputs    []savedInput `json:"inputs"`
	Tables    []savedTable `json:"tables,omitempty"`
	Limits    []int        `json:"limits,omitempty"` // how many more rows each lets through

	State [][]byte `json:"state,omitempty"` // up to format 2: each batch of each stage, as an Arrow stream
}

type savedInput struct {
	Origin   string          `json:"origin"`
	Folder   string          `json:"folder,omitempty"`
	Position json.RawMessage `json:"position"`
	Latest   int64           `json:"latestEventTime"`
	Records  *savedTable     `json:"records,omitempty"`
}

func mismatch(format string, args ...any) error {
	reason := fmt.Sprintf(format, args...)
	return sqlerr.New("STREAM_CHECKPOINT_MISMATCH", "The table has a checkpoint under this name, %s.", reason).
		WithHint("Run the query that wrote it, or start from the beginning under a new name.")
}

func (p *Program) keepsState() bool { return len(p.tables) > 0 || len(p.limits()) > 0 }

// checkpoint has a writer store the state's new runs, and returns what names them.
func (q *Query) checkpoint(w *checkpointWriter) (*checkpoint, error) {
	if err := q.settle(); err != nil {
		return nil, err
	}
	c := &checkpoint{Version: checkpointVersion, Watermark: q.watermark}
	if q.keepsState() {
		c.Query = q.text
	}
	for _, in := range q.inputs {
		saved, err := q.saveInput(w, in)
		if err != nil {
			return nil, err
		}
		c.Inputs = append(c.Inputs, saved)
	}
	for _, t := range q.tables {
		saved, err := w.saveTable(t.Table)
		if err != nil {
			return nil, err
		}
		saved.Layout = t.layout
		c.Tables = append(c.Tables, *saved)
	}
	for _, l := range q.limits() {
		c.Limits = append(c.Limits, l.left)
	}
	return c, nil
}

func (q *Query) saveInput(w *checkpointWriter, in *input) (saved savedInput, err error) {
	saved = savedInput{Origin: in.origin, Folder: in.Definition.Folder(), Latest: in.latest}
	saved.Position, err = json.Marshal(in.feed.Position())
	if err != nil {
		return saved, err
	}
	if err := in.updateRecords(q.newStep(q.watermark)); err != nil {
		return saved, err
	}
	if in.records.Rows > 0 {
		saved.Records, err = w.saveTable(in.records)
	}
	return saved, err
}

// resume restores the state in the sink's checkpoint, and returns that, or nil if there is none.
func (q *Query) resume() (*checkpoint, error) {
	if q.Sink == nil {
		return nil, nil
	}
	content, err := q.Sink.lastCheckpoint(q.ctx)
	if content == nil || err != nil {
		return nil, err
	}
	c, err := q.parse(content)
	if err != nil {
		return nil, err
	}

	for i, in := range q.inputs {
		switch saved := c.Inputs[i]; {
		case saved.Origin != in.origin:
			return nil, mismatch("for a query that reads %s, not %s", saved.Origin, in.origin)
		case saved.Folder != "" && saved.Folder != in.Definition.Folder():
			return nil, mismatch("for a query that reads the files in %s", saved.Folder)
		}
	}
	q.watermark = c.Watermark
	if c.Version < checkpointVersion {
		return c, q.migrate(c.State)
	}
	return c, q.restore(c)
}

// parse returns the checkpoint in content, if it may be this query's.
func (q *Query) parse(content []byte) (*checkpoint, error) {
	c := new(checkpoint)
	err := json.Unmarshal(content, c)
	switch {
	case c.Version > checkpointVersion:
		return nil, sqlerr.New("UNSUPPORTED_CHECKPOINT_VERSION",
			"The checkpoint is in format %d, and this Matchbook reads up to format %d.", c.Version, checkpointVersion).
			WithHint("Upgrade Matchbook.")
	case err != nil:
		return nil, mismatch("which cannot be read: %v", err)
	case len(c.Inputs) != len(q.inputs):
		return nil, mismatch("for a query that reads %d streams, not %d", len(c.Inputs), len(q.inputs))
	case c.Query != "" && normalizeSQL(c.Query) != q.text:
		return nil, mismatch("with the state of another query: %s", normalizeSQL(c.Query))
	case c.Query == "" && q.keepsState():
		return nil, mismatch("for a query that keeps no state")
	default:
		return c, nil
	}
}

const otherState = "whose state has other columns than this query's"

func (q *Query) restore(c *checkpoint) error {
	if len(c.Tables) != len(q.tables) || len(c.Limits) != len(q.limits()) {
		return mismatch(otherState)
	}
	for i, l := range q.limits() {
		l.left = c.Limits[i]
	}
	for i, t := range q.tables {
		if c.Tables[i].Layout != t.layout {
			return mismatch(otherState)
		}
		if err := q.Sink.folder.loadTable(q.ctx, &c.Tables[i], t.Table); err != nil {
			return err
		}
	}
	for i, in := range q.inputs {
		if saved := c.Inputs[i].Records; saved != nil {
			if err := q.Sink.folder.loadTable(q.ctx, saved, in.records); err != nil {
				return err
			}
		}
	}
	return q.settle()
}
