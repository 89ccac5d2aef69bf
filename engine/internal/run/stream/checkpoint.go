package stream

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// checkpointVersion goes up when an older Matchbook would misread a checkpoint.
// Format 2 has the positions that tell one file or Kafka cluster from another.
const checkpointVersion = 3

// checkpoint is all that a query needs to go on after the rows that were committed with it.
type checkpoint struct {
	Version   int          `json:"version"`
	Query     string       `json:"query,omitempty"` // only if there is state, which means nothing to another query
	Watermark int64        `json:"watermark"`
	Inputs    []savedInput `json:"inputs"`
	State     [][]byte     `json:"state,omitempty"` // each batch of each stage, as an Arrow stream
}

type savedInput struct {
	Origin   string          `json:"origin"`
	Folder   string          `json:"folder,omitempty"`
	Position json.RawMessage `json:"position"`
	Latest   int64           `json:"latestEventTime"`
	Records  []feed.Record   `json:"records,omitempty"`
}

func mismatch(format string, args ...any) error {
	reason := fmt.Sprintf(format, args...)
	return sqlerr.New("STREAM_CHECKPOINT_MISMATCH", "The table has a checkpoint under this name, %s.", reason).
		WithHint("Run the query that wrote it, or start from the beginning under a new name.")
}

func (q *Query) checkpoint() ([]byte, error) {
	c := checkpoint{Version: checkpointVersion, Watermark: q.watermark}
	for _, in := range q.inputs {
		position, err := json.Marshal(in.feed.Position())
		if err != nil {
			return nil, err
		}
		c.Inputs = append(c.Inputs, savedInput{
			Origin:   in.origin,
			Folder:   in.Definition.Folder(),
			Position: position,
			Latest:   in.latest,
			Records:  in.recorded(),
		})
	}

	for _, s := range q.stages {
		for _, b := range s.state() {
			encoded, err := encode(b)
			if err != nil {
				return nil, err
			}
			c.Query = q.text
			c.State = append(c.State, encoded)
		}
	}
	return json.Marshal(c)
}

// resume restores the state in the sink's checkpoint, and returns that, or nil if there is none.
func (q *Query) resume() (*checkpoint, error) {
	if q.Sink == nil {
		return nil, nil
	}
	content, err := q.Sink.checkpoint(q.ctx)
	if content == nil || err != nil {
		return nil, err
	}
	c, err := q.load(content)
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
	return c, q.restore(c)
}

// load returns the checkpoint in content, if it may be this query's.
func (q *Query) load(content []byte) (*checkpoint, error) {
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
	case c.Query == "" && len(q.stages) > 0:
		return nil, mismatch("for a query that keeps no state")
	default:
		return c, nil
	}
}

func (q *Query) restore(c *checkpoint) error {
	q.watermark = c.Watermark
	saved := c.State
	for _, s := range q.stages {
		state := s.state()
		for i, model := range state {
			if len(saved) == 0 {
				return mismatch("with less state than this query keeps")
			}
			var err error
			state[i], err = decode(saved[0], typesOf(model))
			if err != nil {
				return err
			}
			saved = saved[1:]
		}
		if err := s.restore(state); err != nil {
			return err
		}
	}
	if len(saved) > 0 {
		return mismatch("with more state than this query keeps")
	}
	return nil
}

func schemaOf(columns []*types.Type) *arrow.Schema {
	fields := make([]types.Field, len(columns))
	for i, t := range columns {
		fields[i] = types.Field{Type: t, Nullable: true}
	}
	return arrowvec.Schema(fields)
}

func encode(b *vec.Batch) ([]byte, error) {
	var out bytes.Buffer
	schema := schemaOf(typesOf(b))
	w := ipc.NewWriter(&out, ipc.WithSchema(schema))
	err := w.Write(arrowvec.Export(schema, b))
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func decode(encoded []byte, columns []*types.Type) (*vec.Batch, error) {
	r, err := ipc.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return nil, mismatch("which cannot be read: %v", err)
	}
	defer r.Release()

	sameType := func(a, b arrow.Field) bool { return arrow.TypeEqual(a.Type, b.Type) }
	if !slices.EqualFunc(r.Schema().Fields(), schemaOf(columns).Fields(), sameType) || !r.Next() {
		return nil, mismatch("whose state has other types than this query's")
	}
	b := &vec.Batch{Len: int(r.RecordBatch().NumRows())}
	for i, t := range columns {
		b.Cols = append(b.Cols, arrowvec.Import(r.RecordBatch().Column(i), t).Clone())
	}
	return b, nil
}

func (in *input) recorded() []feed.Record {
	recorder, ok := in.feed.(feed.Recorder)
	if !ok {
		return nil
	}
	all := map[int64]feed.Record{}
	for _, record := range append(in.records, recorder.Changes()...) {
		all[record.ID] = record
	}
	maps.DeleteFunc(all, func(_ int64, r feed.Record) bool { return r.Data == nil })
	in.records = slices.SortedFunc(maps.Values(all), func(a, b feed.Record) int { return cmp.Compare(a.ID, b.ID) })
	return in.records
}
