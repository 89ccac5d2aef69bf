package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

const sampleXML = `<?xml version="1.0"?>` + "\r\n" + `<x:sheet xmlns:x="urn:x"><!-- <row> -->` +
	`<x:row r = '1' s="a>&amp;b">` +
	`<c/><c t="s" /><v>1 &lt; 2&#10;&amp;#10;é` + "\r\n" + `</v><v><![CDATA[<&>]]></v ></x:row></x:sheet>` + "\n"

// tokensOf spells the tokens inside the root, of which the first block holds only some bytes.
func tokensOf(text string, firstBlock int) (spelled string, err error) {
	t := tokenizer{unread: text[:firstBlock], content: strings.NewReader(text[firstBlock:])}
	for err = t.next(); err == nil; err = t.next() {
		switch {
		case t.kind == startToken:
			spelled += "<" + t.name
			for _, a := range t.attributes {
				spelled += fmt.Sprintf(" %s=%q", a.name, t.attribute(a.name))
			}
		case t.kind == endToken:
			spelled += "</" + t.name
		case t.kind == textToken && len(t.open) > 0:
			spelled += fmt.Sprintf("%q", t.text)
		}
	}
	return spelled, err
}

func standardTokensOf(text string) (spelled string) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch token := token.(type) {
		case xml.StartElement:
			spelled += "<" + token.Name.Local
			for _, a := range token.Attr {
				spelled += fmt.Sprintf(" %s=%q", a.Name.Local, a.Value)
			}
		case xml.EndElement:
			spelled += "</" + token.Name.Local
		case xml.CharData:
			if string(token) != "\n" {
				spelled += fmt.Sprintf("%q", token)
			}
		}
	}
	return spelled
}

func TestTokensAreTheStandardLibrarysWhereverABlockEnds(t *testing.T) {
	want := standardTokensOf(sampleXML)
	for firstBlock := range len(sampleXML) {
		if got, err := tokensOf(sampleXML, firstBlock); got != want || !errors.Is(err, io.EOF) {
			t.Fatalf("after %d bytes: got %s, %v; want %s", firstBlock, got, err, want)
		}
	}
}

func TestMalformedXMLIsRefused(t *testing.T) {
	malformed := []string{"<a></b>", "</a>", "<a b></a>", "<a b=1></a>", "<a>&c;</a>", "<a>\xff</a>", "<><a/>", "<a/ >"}
	for end := strings.Index(sampleXML, "<x:sheet") + 1; end < len(sampleXML)-1; end++ {
		malformed = append(malformed, sampleXML[:end])
	}
	for _, text := range malformed {
		if _, err := tokensOf(text, 0); errors.Is(err, io.EOF) {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestRichTextIsItsRunsWhereverABlockEnds(t *testing.T) {
	const item = `<si><r><rPr><b/></rPr><t>a&amp;</t></r><r><t/></r><r><t>b<!-- -->_x0009_</t ></r>` +
		`<rPh><t>c</t></rPh></si>`
	for firstBlock := range len(item) {
		reader := tokenizer{unread: item[:firstBlock], content: strings.NewReader(item[firstBlock:])}
		if err := reader.next(); err != nil {
			t.Fatal(err)
		}
		if got, err := reader.readRichText(); got != "a&b\t" || err != nil || !errors.Is(reader.next(), io.EOF) {
			t.Fatalf("after %d bytes: got %q, %v", firstBlock, got, err)
		}
	}
}

func TestPlainNumbersNeedNoRespelling(t *testing.T) {
	for text, want := range map[string]bool{
		"7": true, "-12.5": true, "0.00000001": true, "1.50": false, "01.5": false, "0.0000000001": false, "1e3": false,
		"0.10000000000000001": false,
	} {
		if isPlainNumber(text) != want {
			t.Errorf("%s is plain: %t", text, !want)
		}
	}
}

func BenchmarkTokenizer(b *testing.B) {
	sheet := strings.Repeat(`<row r="12"><c r="A12" s="1"><v>45123</v></c><c r="B12" t="s"><v>7</v></c></row>`, 1000)
	b.SetBytes(int64(len(sheet)))
	for b.Loop() {
		for t := (tokenizer{unread: sheet}); t.next() == nil; { //nolint:revive // it only reads
		}
	}
}
