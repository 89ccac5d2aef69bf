package codec

import (
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

func field(name string, t *types.Type) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

// orderOf returns the type of the sample, in which an item has the given fields.
func orderOf(fields ...types.Field) *types.Type {
	item := types.Struct(fields...)
	return types.Struct(
		field("first", item),
		field("all", types.Array(item, true)),
		field("named", types.Map(types.String, item, true)),
	)
}

const order = `{"first":{"n":1,"s":"a"},"all":[{"n":2,"s":"b"},null,{"s":"c"}],"named":{"k":{"n":3,"s":"d"}}}`

var (
	wholeOrder = orderOf(field("n", types.Int), field("s", types.String))
	plainJSON  = JSONOf(NewOptions(nil), plan.Env{Zone: time.UTC})
)

func parsed(text string) json.Value {
	v, _, _ := json.Syntax{}.Parse(text)
	return v
}

func TestPrunedFieldsAreSkippedAtAnyDepth(t *testing.T) {
	for wanted, want := range map[*types.Type]string{
		wholeOrder: order,
		orderOf(field("n", types.Int)): `{"first":{"n":1,"s":""},"all":[{"n":2,"s":""},null,{"s":""}],` +
			`"named":{"k":{"n":3,"s":""}}}`,
	} {
		v := vec.New(wholeOrder).Reset(1)
		clean := plainJSON.Reader(wholeOrder, wanted).Read(parsed(order), v, 0)
		if got := string(plainJSON.Writer(wholeOrder)(nil, v, 0)); !clean || got != want {
			t.Errorf("as %s: got %s, %t", wanted, got, clean)
		}
	}
}

func TestRowsAreReadAndWrittenWithoutAllocating(t *testing.T) {
	reader, write := plainJSON.Reader(wholeOrder, nil), plainJSON.Writer(wholeOrder)
	document, v := parsed(order), vec.New(wholeOrder)
	var text []byte
	allocations := testing.AllocsPerRun(10, func() {
		reader.Read(document, v.Reset(1), 0)
		text = write(text[:0], v, 0)
	})
	if allocations > 0 {
		t.Errorf("a row allocates %v times", allocations)
	}
}

func TestWhatIsCoveredChangesNoType(t *testing.T) {
	values := []string{
		`null`, `""`, `"x"`, `true`, `1`, `1.5`, `12345678901234567890`, `123456789012345678901`,
		`[]`, `[1]`, `[1.5,null]`, `["x"]`,
		`{}`, `{"a":1}`, `{"a":1.5}`, `{"A":1}`, `{"a":null,"b":[{"c":1}]}`, `{"b":[{"c":"x"},{"d":1}]}`,
	}
	for _, earlier := range values {
		in := Inferred{Type: plainJSON.Infer(parsed(earlier))}
		for _, later := range values {
			unchanged := MergeInferred(in.Type, plainJSON.Infer(parsed(later))).Equal(in.Type)
			if covered := in.Covers(&plainJSON, parsed(later)); covered != unchanged {
				t.Errorf("%s covers %s: %t", earlier, later, covered)
			}
		}
	}
}

func BenchmarkReadJSON(b *testing.B) {
	reader, document, v := plainJSON.Reader(wholeOrder, nil), parsed(order), vec.New(wholeOrder)
	for b.Loop() {
		reader.Read(document, v.Reset(1), 0)
	}
}

func BenchmarkWriteJSON(b *testing.B) {
	write, v := plainJSON.Writer(wholeOrder), vec.New(wholeOrder).Reset(1)
	plainJSON.Reader(wholeOrder, nil).Read(parsed(order), v, 0)
	var text []byte
	for b.Loop() {
		text = write(text[:0], v, 0)
	}
}
