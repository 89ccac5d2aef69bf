package vec

import (
	"strings"
	"testing"

	"matchbook/engine/types"
)

func texts(rows ...string) *Vector {
	v := New(types.String)
	for _, row := range rows {
		v.AppendValue(row)
	}
	return v
}

func TestASCIIIsToldAtEveryPlace(t *testing.T) {
	for n := range 80 {
		plain := strings.Repeat("\x7f", n)
		if !IsASCII(plain) || !texts("a", plain).KnownASCII() {
			t.Errorf("%q is not taken for ASCII", plain)
		}
		for at := range n {
			s := plain[:at] + "\x80" + plain[at+1:]
			if IsASCII(s) || texts("a", s, "").KnownASCII() {
				t.Errorf("%q is taken for ASCII", s)
			}
		}
	}
}

func TestATextWriterCopiesOnlyWhenItMust(t *testing.T) {
	source := texts("notebook", "teapot")
	out := New(types.String)
	for range 2 {
		w := out.Reset(4).WriteText(source)
		w.Set(0, source.Str(0)[4:])
		w.Set(1, "")
		if w.Copied() != 0 || out.Str(0) != "book" {
			t.Fatalf("%d bytes were copied for %q", w.Copied(), out.Str(0))
		}

		scratch := []byte("new")
		w.Set(2, Borrow(scratch))
		clear(scratch)
		w.Set(3, source.Str(1)[:3])
		if got := strings.Join([]string{out.Str(0), out.Str(1), out.Str(2), out.Str(3)}, ","); got != "book,,new,tea" {
			t.Errorf("the rows are %s", got)
		}
		if string(source.Heap) != "notebookteapot" {
			t.Errorf("the source became %s", source.Heap)
		}
	}
}
