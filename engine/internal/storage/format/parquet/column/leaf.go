package column

import (
	pq "github.com/apache/arrow-go/v18/parquet"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
	"matchbook/engine/types"
)

// leaf is what reading any leaf takes: its pages, and a decoder for the values of the current one.
type leaf struct {
	node    *Node
	t       *types.Type
	account *mem.Account
	pages   page.Reader
	data    page.Data

	values     valueDecoder
	plain      plainDecoder
	dictionary dictionaryDecoder
	booleans   booleanDecoder
	spooled    spooled
	transcoder page.Transcoder

	defined page.Defined
	picks   []int32
	nulls   []bool
	allNull vec.Vector
}

// valueDecoder decodes the values of a page, which leave out its NULLs.
type valueDecoder interface {
	// decode consumes n values and returns those that picks lists, or all for nil.
	decode(n int, picks []int32) (*vec.Vector, error)
}

// noRows is the selection by which rows are skipped.
var noRows = []int32{}

func newLeaf(node *Node, t *types.Type, account *mem.Account) *leaf {
	l := &leaf{node: node, t: t, account: account}
	l.plain.prepare(node.Leaf, t)
	return l
}

func (l *leaf) failIfTruncated(err error) { l.plain.ifTruncated = err }

func (l *leaf) openChunk(chunk page.Chunk) {
	l.pages.Open(chunk)
	l.dictionary.entries = nil
	l.dictionary.spooled.close()
}

func (l *leaf) close() {
	l.pages.Close()
	l.spooled.close()
	l.dictionary.spooled.close()
}

// nextPage moves to the next page of data, and takes in the dictionary if that comes first.
func (l *leaf) nextPage() (*page.Header, error) {
	for {
		header, err := l.pages.Next()
		if err != nil || !header.IsDictionary() {
			return header, err
		}
		if err := l.readDictionary(header); err != nil {
			return nil, err
		}
	}
}

func (l *leaf) readDictionary(header *page.Header) error {
	if l.mustSpool(header) {
		return l.spoolDictionary(header)
	}
	body, err := l.pages.Body()
	if err != nil {
		return err
	}
	l.plain.begin(body)
	entries, err := l.plain.decode(header.Values, nil)
	if err != nil {
		return err
	}
	if vec.IsText(l.t) {
		l.dictionary.entries = entries.Clone() // consumers know a dictionary by its address, and may keep it
	} else {
		l.dictionary.entries = l.dictionary.numbers.ResetAs(l.t, 0)
		l.dictionary.entries.Append(entries, nil)
	}
	return nil
}

// loadPage reads the current page, over the one before.
func (l *leaf) loadPage(header *page.Header) (err error) {
	if l.mustSpool(header) {
		return l.spoolData(header)
	}
	l.data, err = l.pages.Data(l.node.lists, l.node.present)
	if err != nil {
		return err
	}

	data := l.data.Values
	switch encoding := header.Encoding; {
	case len(data) == 0 || encoding == pq.Encodings.Plain: // a page of NULLs may have no data, whatever its encoding
		l.plain.begin(data)
		l.values = &l.plain
	case (encoding == pq.Encodings.RLEDict || encoding == pq.Encodings.PlainDict) && l.dictionary.isRead():
		l.dictionary.codes = page.NewRuns(data[1:], uint(data[0]))
		l.values = &l.dictionary
	case encoding == pq.Encodings.RLE && l.t.Kind == types.BooleanKind:
		data, _, err = page.CutPrefixed(data)
		l.booleans.bits = page.NewRuns(data, 1)
		l.values = &l.booleans
	default:
		data, err = l.transcoder.ToPlain(encoding, data, l.plain.size, header.Values)
		l.plain.begin(data)
		l.values = &l.plain
	}
	return err
}

// decodeDefined consumes the n rows that l.defined describes, and returns those listed, or all for nil.
func (l *leaf) decodeDefined(n int, rows []int32) (*vec.Vector, error) {
	present := l.defined.Count()
	if present == n {
		return l.values.decode(n, rows)
	}

	if dictionary, ok := l.values.(*dictionaryDecoder); ok && rows == nil && present > 0 {
		v, err := dictionary.decodeSpread(n, &l.defined)
		if err != nil {
			return nil, err
		}
		l.nulls = l.defined.Nulls(n, l.nulls)
		v.Nulls = l.nulls
		return v, nil
	}

	l.picks, l.nulls = l.defined.Locate(n, rows, l.picks, l.nulls)
	if present == 0 {
		return l.allNull.ResetNull(l.t, len(l.picks)), nil
	}
	v, err := l.values.decode(present, l.picks)
	if err != nil {
		return nil, err
	}
	v.Nulls = l.nulls
	return v, nil
}

// pieces joins the values of a run that spans pages, each of which overwrites the one before.
// Text stays in its dictionary for as long as the pages do.
type pieces struct {
	dict  *vec.Vector // nil once a piece had none
	codes []int32
	nulls []bool
	out   vec.Vector
}

func (p *pieces) begin(t *types.Type, dict *vec.Vector) {
	p.out.ResetAs(t, 0)
	p.codes, p.nulls = p.codes[:0], p.nulls[:0]
	p.dict = nil
	if vec.IsText(t) {
		p.dict = dict
	}
}

func (p *pieces) add(piece *vec.Vector) {
	if p.dict != nil && piece.Dict != p.dict {
		p.out.Append(p.coded(new(vec.Vector)), nil)
		p.dict = nil
	}
	if p.dict == nil {
		p.out.Append(piece, nil)
		return
	}

	if piece.Nulls != nil {
		p.nulls = append(p.nulls, make([]bool, len(p.codes)-len(p.nulls))...)
		p.nulls = append(p.nulls, piece.Nulls...)
	}
	p.codes = append(p.codes, vec.Values[int32](piece)...)
}

func (p *pieces) joined() *vec.Vector {
	if p.dict == nil {
		return &p.out
	}
	return p.coded(&p.out)
}

func (p *pieces) coded(v *vec.Vector) *vec.Vector {
	copy(v.ResetDict(p.dict, len(p.codes)), p.codes)
	if len(p.nulls) > 0 {
		copy(v.MutableNulls(), p.nulls)
	}
	return v
}
