package json

import (
	"bytes"
	standard "encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const sample = `{"id":48213,"user":{"name":"Zoë Müller","age":41},"home":"https://example.org/~zoe/index.html?tab=2",` +
	`"scores":[7,-12.25,3e2],"ok":true,"note":null}`

// decoded returns a value as encoding/json would.
func decoded(v Value) any {
	elements, fields := []any{}, map[string]any{}
	for member := range v.Members() {
		elements = append(elements, decoded(member))
		fields[member.Key()] = elements[len(elements)-1]
	}
	number := standard.Number(v.Text())
	byKind := [...]any{
		Boolean: v.Text() == "true", Integer: number, Float: number, String: v.Text(), Array: elements, Object: fields,
	}
	return byKind[v.Kind()]
}

// checkBothScans compares the fast path with the plain one.
func checkBothScans(t *testing.T, s *Scanner, text string) {
	s.text = text
	wantEnd := s.scanAny()
	want := slices.Clone(s.tape)
	s.unescaped = nil
	if end := s.scanStrict(); end != failed && (end != wantEnd || !slices.Equal(s.tape, want)) {
		t.Fatalf("%q has the tape %x up to %d; want %x up to %d", text, s.tape, end, want, wantEnd)
	}
}

func checkStrictScan(t *testing.T, s *Scanner, text string) {
	checkBothScans(t, s, text)
	v, rest, ok := s.Scan(text)
	valid := standard.Valid([]byte(text))
	if whole := ok && rest == ""; whole != valid {
		t.Fatalf("%q is well formed: %t; want %t", text, whole, valid)
	}
	if !valid || !utf8.ValidString(text) || strings.Contains(strings.ToLower(text), `\ud`) {
		return // the two mend broken characters differently
	}

	var want any
	decoder := standard.NewDecoder(bytes.NewReader([]byte(text)))
	decoder.UseNumber()
	if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(decoded(v), want) {
		t.Fatalf("%q reads as %v; want %v, %v", text, decoded(v), want, err)
	}
}

func TestStrictScansAgreeWithTheStandardLibrary(t *testing.T) {
	var s Scanner
	long := `["` + strings.Repeat("x", 64) + `\n",` + strings.Repeat("9", 32) + "]"
	for _, text := range []string{
		sample, long, `{ "a\tb" : [ ] , "\u00e9" : { } , "" : "" }`, `-0.5E+7`, `"x"`,
		`[0,-0.5E+7,1e-2,false,[[]],{"a":{}},"\\\"\\"]`,
	} {
		for i := range len(text) + 1 {
			checkStrictScan(t, &s, text[:i])
			for _, typed := range strings.Split("| |\n|0|-|.|e|\"|\\|,|:|[|]|{|}|/|\x00", "|") {
				checkStrictScan(t, &s, text[:i]+typed+text[i:])
				checkStrictScan(t, &s, text[:i]+typed+text[min(i+1, len(text)):])
			}
		}
	}
}

func TestDepthIsLimited(t *testing.T) {
	var s Scanner
	for depth, want := range map[int]bool{maxDepth - 1: true, maxDepth: true, maxDepth + 1: false} {
		for range 2 { // the second time, the tape is long enough for the fast path
			if _, _, ok := s.Scan(strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth)); ok != want {
				t.Errorf("%d arrays deep is read: %t", depth, ok)
			}
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(sample)
	lenient := Syntax{true, true, true, true, true, true, true}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(text, "[")+strings.Count(text, "{") < maxDepth {
			checkStrictScan(t, new(Scanner), text)
		}
		if v, _, ok := lenient.Parse(text); ok {
			if _, _, ok := lenient.Parse(v.String()); !ok {
				t.Errorf("%q is spelled anew as %q", text, v)
			}
		}
	})
}

func TestScanningAllocatesNothing(t *testing.T) {
	var s Scanner
	if n := testing.AllocsPerRun(10, func() { s.Scan(sample); s.Scan(`["a\nb"]`) }); n > 0 {
		t.Errorf("a scan allocates %v times", n)
	}
}

func BenchmarkScan(b *testing.B) {
	var s Scanner
	b.SetBytes(int64(len(sample)))
	for b.Loop() {
		s.Scan(sample)
	}
}

func BenchmarkScanAny(b *testing.B) {
	s := Scanner{text: sample}
	b.SetBytes(int64(len(sample)))
	for b.Loop() {
		s.scanAny()
	}
}
