package xlsx

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
)

const maxUnzippedBytes = 2 << 30

// book is an open workbook: a zip file of XML parts, as ECMA-376 lays it out.
type book struct {
	file    format.File
	content *format.Content
	parts   map[string]*zip.File // by their names in lower case

	sheets  []sheet
	epoch   time.Time
	strings []string
	styles  []style
	// uncomputed is set if the writer has left the formulas to whoever opens the file. Some such store 0 for each.
	uncomputed bool
}

type sheet struct {
	name, part string
	hidden     bool
	// exported is the last row of the result that %export wrote to it, or zero.
	exported int
}

type relationships struct {
	All []relationship `xml:"Relationship"`
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

type workbookPart struct {
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		OnLoad bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Names []struct {
		Name  string `xml:"name,attr"`
		Range string `xml:",chardata"`
	} `xml:"definedNames>definedName"`
}

// openBook reads all but the sheets. The caller must close the book.
func openBook(ctx context.Context, f format.File) (*book, error) {
	content, err := f.Open(ctx)
	if err != nil {
		return nil, err
	}
	b := &book{file: f, content: content, parts: map[string]*zip.File{}}
	if err := b.load(ctx); err != nil {
		b.close()
		return nil, b.damaged(err)
	}
	return b, nil
}

func (b *book) close() { _ = b.content.Close() } // it was only read

func (b *book) damaged(cause error) error {
	if _, known := errors.AsType[*sqlerr.Error](cause); known || sqlerr.IsCancellation(cause) {
		return cause
	}
	return sqlerr.New("FAILED_READ_FILE.NO_HINT", "%s cannot be read as a workbook: %v.", b.file.Path, cause).
		WithHint("It must be a whole .xlsx file without a password, of at most 2 GiB unzipped.")
}

func (b *book) load(ctx context.Context) error {
	archive, err := zip.NewReader(b.content, b.file.Size)
	if err != nil {
		return err
	}
	var size uint64
	for _, part := range archive.File {
		size += min(part.UncompressedSize64, maxUnzippedBytes+1) // the reader holds each part to its stated size
		b.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if size > maxUnzippedBytes {
		return errors.New("it is too large")
	}
	top, err := b.related(ctx, "")
	if err != nil {
		return err
	}
	main := top.ofType("officeDocument")
	related, err := b.related(ctx, main)
	if err != nil {
		return err
	}
	if err := b.loadSheets(ctx, main, related); err != nil {
		return err
	}
	if err := b.loadStyles(ctx, related.ofType("styles")); err != nil {
		return err
	}
	return b.loadStrings(ctx, related.ofType("sharedStrings"))
}

// related returns the parts that one part refers to.
func (b *book) related(ctx context.Context, part string) (related relationships, err error) {
	folder, name := path.Split(part)
	err = b.decode(ctx, folder+"_rels/"+name+".rels", &related)
	for i, r := range related.All {
		if !path.IsAbs(r.Target) {
			r.Target = path.Join(folder, r.Target)
		}
		related.All[i].Target = strings.TrimPrefix(r.Target, "/")
	}
	return related, err
}

func (r relationships) ofType(name string) string {
	for _, one := range r.All {
		if path.Base(one.Type) == name {
			return one.Target
		}
	}
	return ""
}

var exportedRange = regexp.MustCompile(`^'?(.*?)'?!\$A\$1:\$[A-Z]+\$(\d+)$`)

func (b *book) loadSheets(ctx context.Context, main string, related relationships) error {
	var workbook workbookPart
	if err := b.decode(ctx, main, &workbook); err != nil {
		return err
	}
	b.uncomputed = workbook.Calculation.OnLoad
	b.epoch = epoch1900
	if workbook.Properties.Date1904 {
		b.epoch = epoch1904
	}
	for _, listed := range workbook.Sheets {
		at := slices.IndexFunc(related.All, func(r relationship) bool { return r.ID == listed.ID })
		if at < 0 {
			return fmt.Errorf("the sheet %s is missing", listed.Name)
		}
		s := sheet{
			name:   listed.Name,
			part:   related.All[at].Target,
			hidden: listed.State != "" && listed.State != "visible",
		}
		for _, defined := range workbook.Names {
			match := exportedRange.FindStringSubmatch(defined.Range)
			if defined.Name == resultName && match != nil && match[1] == s.name {
				s.exported, _ = strconv.Atoi(match[2]) // one out of range marks nothing
			}
		}
		b.sheets = append(b.sheets, s)
	}
	return nil
}

func (b *book) loadStrings(ctx context.Context, part string) error {
	if part == "" {
		return nil
	}
	var shared struct {
		Items []richText `xml:"si"`
	}
	err := b.decode(ctx, part, &shared)
	for _, item := range shared.Items {
		b.strings = append(b.strings, item.String())
	}
	return err
}

// richText is text, whole or in runs of different fonts. Its phonetic guides are left out.
type richText struct {
	Whole string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string { return unescape(t.Whole + strings.Join(t.Runs, "")) }

// openPart returns a reader of a part's XML, which needs no closing.
func (b *book) openPart(ctx context.Context, name string) (*xml.Decoder, error) {
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return nil, fmt.Errorf("it lacks the part %q", name)
	}
	content, err := part.Open()
	return xml.NewDecoder(interruptible{ctx, content}), err
}

func (b *book) decode(ctx context.Context, name string, into any) error {
	decoder, err := b.openPart(ctx, name)
	if err != nil {
		return err
	}
	err = decoder.Decode(into)
	for err == nil { // the checksum of a part is at its end
		_, err = decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
	}
	return err
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(into []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(into)
}
