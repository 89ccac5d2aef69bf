package txlog

import (
	"encoding/json"
	"reflect"
	"testing"
	"unicode/utf8"
)

const usualLine = `{"add":{"path":"day=7/part-0.parquet","partitionValues":{"day":"7","shop":null},"size":1000,` +
	`"modificationTime":1700000000000,"dataChange":true,` +
	`"stats":"{\"numRecords\":1000,\"minValues\":{\"n\":\"\u00e9\"}}"}}`

func FuzzParserAgreesWithTheLibrary(f *testing.F) {
	for _, line := range []string{
		usualLine, usualLine + "\r\n", usualLine + "}", usualLine[:50],
		`{"add":{"path":"a","partitionValues":{},"size":1,"stats":null,"tags":null}}`,
		`{"add":{"path":"a","tags":{"k":"v"},"deletionVector":{"storageType":"u","cardinality":2}}}`,
		`{"add":{"path":"a","size":1.5}}`, `{"add":{"path":"a","size":99999999999999999999}}`,
		`{"add":{"path":"a","partitionValues":{"day":7}}}`, `{"add":null}`,
		`{"add":{"path":"a"},"remove":{"path":"b"}}`,
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var p parser
		var want Action
		add := p.usualAdd(line)
		if add == nil || !utf8.ValidString(line) {
			return
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil || !reflect.DeepEqual(Action{Add: add}, want) {
			t.Errorf("%s gives %+v, and the library %+v, %v", line, add, want.Add, err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	b.Run("usual", func(b *testing.B) {
		var p parser
		for b.Loop() {
			if p.usualAdd(usualLine) == nil {
				b.Fatal("the line was left to the library")
			}
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			_ = json.Unmarshal([]byte(usualLine), new(Action))
		}
	})
}
