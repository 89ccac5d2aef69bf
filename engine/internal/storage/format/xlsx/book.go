package xlsx

import (
	"archive/zip"
	"bufio"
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

	"github.com/klauspost/compress/flate"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
)

const maxUnzippedBytes = 2 << 30

// book is an open workbook: a zip file of XML parts, as ECMA-376 lays it out.
type book struct {
	job     format.Job
	part    io.Closer // the one that is open, or nil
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
func openBook(job format.Job, f format.File) (*book, error) {
	content, err := f.Open(job.Context)
	if err != nil {
		return nil, err
	}
	b := &book{job: job, file: f, content: content, parts: map[string]*zip.File{}}
	if err := b.load(); err != nil {
		b.close()
		return nil, b.damaged(err)
	}
	return b, nil
}

func (b *book) close() {
	b.closePart()
	_ = b.content.Close() // it was only read
}

func (b *book) closePart() {
	if b.part != nil {
		_ = b.part.Close() // it was only read
		b.part = nil
	}
}

func (b *book) damaged(cause error) error {
	if _, known := errors.AsType[*sqlerr.Error](cause); known || sqlerr.IsCancellation(cause) {
		return cause
	}
	return sqlerr.New("FAILED_READ_FILE.NO_HINT", "%s cannot be read as a workbook: %v.", b.file.Path, cause).
		WithHint("It must be a whole .xlsx file without a password, of at most 2 GiB unzipped.")
}

func (b *book) load() error {
	archive, err := zip.NewReader(b.content, b.file.Size)
	if err != nil {
		return err
	}
	archive.RegisterDecompressor(zip.Deflate, inflate)
	var size uint64
	for _, part := range archive.File {
		size += min(part.UncompressedSize64, maxUnzippedBytes+1) // the reader holds each part to its stated size
		b.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if size > maxUnzippedBytes {
		return errors.New("it is too large")
	}
	top, err := b.related("")
	if err != nil {
		return err
	}
	main := top.ofType("officeDocument")
	related, err := b.related(main)
	if err != nil {
		return err
	}
	if err := b.loadSheets(main, related); err != nil {
		return err
	}
	if err := b.loadStyles(related.ofType("styles")); err != nil {
		return err
	}
	return b.loadStrings(related.ofType("sharedStrings"))
}

// related returns the parts that one part refers to.
func (b *book) related(part string) (related relationships, err error) {
	folder, name := path.Split(part)
	err = b.decode(folder+"_rels/"+name+".rels", &related)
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

func (b *book) loadSheets(main string, related relationships) error {
	var workbook workbookPart
	if err := b.decode(main, &workbook); err != nil {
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

func (b *book) loadStrings(part string) error {
	if part == "" {
		return nil
	}
	content, err := b.openPart(part)
	if err != nil {
		return err
	}
	for t := (tokenizer{content: content}); ; {
		if err := t.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if t.kind != startToken || t.name != "si" {
			continue
		}
		text, err := t.readRichText()
		if err != nil {
			return err
		}
		b.strings = append(b.strings, strings.Clone(text))
	}
}

func inflate(packed io.Reader) io.ReadCloser {
	return flate.NewReader(bufio.NewReaderSize(packed, blockBytes))
}

// openPart returns a part's XML. It closes the part that was opened before.
func (b *book) openPart(name string) (io.Reader, error) {
	b.closePart()
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return nil, fmt.Errorf("it lacks the part %q", name)
	}
	unpacked, err := part.Open() // which needs no closing
	if err != nil {
		return nil, err
	}
	content := b.job.ReadAhead(unpacked, int64(part.CompressedSize64))
	b.part = content
	return interruptible{b.job.Context, content}, nil
}

func (b *book) decode(name string, into any) error {
	content, err := b.openPart(name)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(content)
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
