// Package formattest has what the tests of the formats share.
package formattest

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Job returns one that belongs to a test.
func Job(t testing.TB) format.Job { return format.NewJob(t.Context(), 1, func(string) {}) }

// File returns one that is called "tested".
func File(content []byte) format.File {
	return format.Unstored("tested", bytes.NewReader(content), int64(len(content)))
}

// Columns parses a list such as "id INT, name STRING".
func Columns(t testing.TB, list string) []types.Field {
	row, err := syntax.Schema(list)
	if err != nil {
		t.Fatal(err)
	}
	return row.Fields
}

// Row is one that a scan gave.
type Row struct {
	Position int64  // as format.Numbered has it
	Text     string // its values, with | between them
}

// Read returns what a filter leaves of some columns of a file, or for nil of all. It stops after some millions of rows.
func Read(f format.Format, file format.File, columns []types.Field, filter source.Predicate) (rows []Row, err error) {
	if columns == nil {
		columns, err = f.Infer([]format.File{file})
		if err != nil {
			return nil, err
		}
	}
	part, err := f.Open(file, columns)
	if err != nil {
		return nil, err
	}
	request := format.EveryColumn(part)
	request.Filter = filter
	scan := part.Scan(request)
	reader := scan.NewReader()
	defer reader.Close()
	for morsel := 0; morsel < scan.Morsels() && err == nil; morsel++ {
		err = reader.Open(morsel)
		for n := 1; n > 0 && err == nil && len(rows) < 1<<22; {
			var run []Row
			run, err = readRun(reader, part.Schema())
			rows = append(rows, run...)
			n = len(run)
		}
	}
	return rows, err
}

func readRun(reader source.Reader, columns []types.Field) ([]Row, error) {
	n, err := reader.Next(1000)
	if n == 0 || err != nil {
		return nil, err
	}
	rows := make([]Row, n)
	for row := range rows {
		rows[row].Position = reader.(format.Numbered).FirstRow() + int64(row)
	}
	env := plan.Env{Zone: datetime.SystemZone()}
	for c, column := range columns {
		values, err := reader.Column(c, nil)
		if err != nil {
			return nil, err
		}
		for row := range rows {
			text := "NULL"
			if !values.IsNull(row) {
				text = cast.Text(values.Get(row), column.Type, env)
			}
			rows[row].Text += strings.Repeat("|", min(c, 1)) + text
		}
	}
	return rows, nil
}

// Text returns all the rows of Read, one to a line, or else the class and the message of its error.
func Text(f format.Format, content []byte, columns []types.Field) string {
	rows, err := Read(f, File(content), columns, source.Always)
	if err != nil {
		return sqlerr.From(err).Class + " " + sqlerr.From(err).Message
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = row.Text
	}
	return strings.Join(lines, "\n")
}

// Damaged returns a copy of a file in which a few bytes are random, or begin a huge varint.
func Damaged(sound []byte, random *rand.Rand) []byte {
	content := slices.Clone(sound)
	for range 1 + random.IntN(4) {
		damage := []byte{byte(random.Uint32()), 0xff, 0xff, 0xff, 0x07}
		copy(content[random.IntN(len(content)):], damage[:1+4*random.IntN(2)])
	}
	return content
}

// FuzzDamage changes a few bytes of sound files. Reading one must allocate little, and an error must name it.
func FuzzDamage(f *testing.F, of format.Format, sound ...[]byte) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		content := Damaged(sound[random.IntN(len(sound))], random)
		if random.IntN(20) == 0 {
			content = content[:random.IntN(len(content))]
		}

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(of, File(content), nil, source.Always)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<20 {
			t.Errorf("%d bytes took %d MB: %v", len(content), allocated>>20, err)
		}
		if err != nil && (!strings.Contains(err.Error(), "tested") || strings.Contains(err.Error(), "runtime error")) {
			t.Error(err)
		}
	})
}
