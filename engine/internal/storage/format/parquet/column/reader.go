package column

import (
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
	"matchbook/engine/types"
)

// Reader decodes one column, a row group at a time and from front to back. It keeps its buffers from one to the next.
type Reader struct {
	root    decoder
	leaves  []leafDecoder
	nodes   []*Node // of the leaves
	account *mem.Account
}

// run is the n rows from start on, of which those listed are wanted, or all for nil.
type run struct {
	start, n int
	rows     []int32
}

// decoder returns the items of a node. Within a list it returns them all, whichever rows are wanted.
type decoder interface {
	read(run) (*vec.Vector, error)
}

type leafDecoder interface {
	decoder
	open(page.Chunk)
	// entries returns those of the run that was read last.
	entries() entries
	failIfTruncated(error)
	close()
}

// NewReader reads a column as a t, which must be able to hold it. Fields are matched by name, and those that the file
// lacks are NULL. If pruned is set, so are those that it lacks. Without an account, every page is read into memory.
func NewReader(column *Node, t, pruned *types.Type, account *mem.Account) *Reader {
	r := &Reader{account: account}
	if pruned == nil {
		pruned = t
	}
	if t.Kind == types.NullKind {
		r.root = &absent{t: t}
	} else {
		r.root = r.decoder(column, t, pruned)
	}
	return r
}

// RefuseTruncation has the reader fail at a timestamp whose nanoseconds it would lose.
func (r *Reader) RefuseTruncation(refusal func() error) {
	for i, leaf := range r.leaves {
		if timeUnit(r.nodes[i].Leaf) == schema.TimeUnitNanos {
			leaf.failIfTruncated(refusal())
		}
	}
}

// Leaves returns those whose pages the reader needs.
func (r *Reader) Leaves() []*Node { return r.nodes }

// Open moves to the start of a row group.
func (r *Reader) Open(locate func(leaf *Node) (page.Chunk, error)) error {
	for i, leaf := range r.leaves {
		chunk, err := locate(r.nodes[i])
		if err != nil {
			return err
		}
		leaf.open(chunk)
	}
	return nil
}

// Read returns the listed rows, or all for nil, of the n that begin at start. They are valid until the next call.
func (r *Reader) Read(start, n int, rows []int32) (*vec.Vector, error) {
	return r.root.read(run{start, n, rows})
}

// Close gives up the buffers that other readers can use.
func (r *Reader) Close() {
	for _, leaf := range r.leaves {
		leaf.close()
	}
}

func (r *Reader) decoder(node *Node, t, pruned *types.Type) decoder {
	switch {
	case node.Leaf != nil && needsCast(node.Type, t):
		return &widened{narrow: r.leaf(node, node.Type), t: t}
	case node.Leaf != nil:
		return r.leaf(node, t)
	case t.Kind == types.VariantKind:
		stored := node.GroupType()
		return &variants{stored: r.structure(node, stored, stored)}
	case t.Kind == types.StructKind:
		return r.structure(node, t, pruned)
	default:
		return r.list(node, t, pruned)
	}
}

func (r *Reader) leaf(node *Node, t *types.Type) (l leafDecoder) {
	if node.lists > 0 {
		l = &repeatedLeaf{leaf: newLeaf(node, t, r.account)}
	} else {
		l = &flatLeaf{leaf: newLeaf(node, t, r.account)}
	}
	r.leaves = append(r.leaves, l)
	r.nodes = append(r.nodes, node)
	return l
}

func (r *Reader) structure(node *Node, t, pruned *types.Type) decoder {
	kids := make([]decoder, len(t.Fields))
	first := len(r.leaves)
	wanted := pruned.Fields
	for i, field := range t.Fields {
		if len(wanted) == 0 || wanted[0].Name != field.Name {
			continue
		}
		stored := node.fieldLike(field.Name, i)
		if stored != nil && field.Type.Kind != types.NullKind {
			kids[i] = r.decoder(stored, field.Type, wanted[0].Type)
		}
		wanted = wanted[1:]
	}
	return &structs{nested: r.nested(node, t, kids, first)}
}

func (r *Reader) list(node *Node, t, pruned *types.Type) decoder {
	kidTypes, wanted := t.Children(), pruned.Children()
	kids := make([]decoder, len(node.Kids))
	first := len(r.leaves)
	for i, stored := range node.Kids {
		if kidTypes[i].Kind != types.NullKind {
			kids[i] = r.decoder(stored, kidTypes[i], wanted[i])
		}
	}
	return &lists{nested: r.nested(node, t, kids, first)}
}

// nested chooses the leaf whose levels tell where a node's items lie, among those from first on.
// If no kid is read, it adds one for that purpose.
func (r *Reader) nested(node *Node, t *types.Type, kids []decoder, first int) nested {
	n := nested{t: t, levels: node.levels, kids: kids, values: make([]*vec.Vector, len(kids))}
	n.views = make([]vec.Vector, len(kids))
	for _, kid := range t.Children() {
		n.absent = append(n.absent, absent{t: kid})
	}

	if first == len(r.leaves) {
		for leaf := range node.Leaves() {
			n.onlyForLevels = r.leaf(leaf, leaf.Type)
			break
		}
	}
	n.guide = r.leaves[first]
	if flat, ok := n.guide.(*flatLeaf); ok {
		flat.keepsLevels = true
	}
	return n
}

// absent is a node that is read as NULL, whatever is stored.
type absent struct {
	t          *types.Type
	nulls, out vec.Vector
}

func (a *absent) read(r run) (*vec.Vector, error) {
	if r.rows != nil {
		return a.take(len(r.rows)), nil
	}
	return a.take(r.n), nil
}

func (a *absent) take(n int) *vec.Vector {
	if a.nulls.Type == nil || a.nulls.Len() < n {
		a.nulls.ResetNull(a.t, max(n, 2*a.nulls.Len()))
	}
	return a.out.Slice(&a.nulls, 0, n)
}

// selected returns the listed rows of v as a view, or v for nil.
func selected(view, v *vec.Vector, rows []int32) *vec.Vector {
	if rows == nil {
		return v
	}
	return view.Gather(v, rows)
}
