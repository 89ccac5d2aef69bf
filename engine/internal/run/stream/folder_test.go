package stream_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// inbox is a folder whose files are loaded into the table out, by a new session each time.
type inbox struct{ user }

func newInbox(t *testing.T, options string) inbox {
	u := newUser(t, t.TempDir())
	u.sql("CREATE STREAM s (id INT, word STRING) USING csv OPTIONS (path 'DIR/in'"+options+")",
		"CREATE TABLE out (id INT, word STRING)")
	return inbox{u}
}

const loadInbox = "INSERT INTO out TABLE s"

// load expects the table's rows, each spelled as its id and word together.
func (in inbox) load(rows string) {
	in.Helper()
	newUser(in.T, in.dir).once(loadInbox)
	in.equal(in.rows("out"), rows)
}

func (in inbox) rows(table string) string {
	return strings.NewReplacer("\t", "", "\n", " ").Replace(in.sql("TABLE " + table))
}

func (in inbox) path(name string) string { return filepath.Join(in.dir, "in", name) }

func (in inbox) check(err error) {
	in.Helper()
	if err != nil {
		in.Fatal(err)
	}
}

func (in inbox) add(name, text string) { in.append("in/"+name, text) }
func (in inbox) overwrite(name, text string) {
	in.check(os.WriteFile(in.path(name), []byte(text), 0o600))
}
func (in inbox) rename(from, to string) { in.check(os.Rename(in.path(from), in.path(to))) }

func (in inbox) replaceA(text string) {
	in.add(".next", text)
	in.rename(".next", "a")
}

func TestAFileIsKnownByItsContentAndIdentity(t *testing.T) {
	for name, c := range map[string]struct {
		change func(inbox)
		rows   string
	}{
		"grown":               {func(in inbox) { in.add("a", "2,b\n") }, "1a 2b"},
		"renamed":             {func(in inbox) { in.rename("a", "b") }, "1a"},
		"renamed and grown":   {func(in inbox) { in.rename("a", "b"); in.add("b", "2,b\n") }, "1a 2b"},
		"replaced by more":    {func(in inbox) { in.replaceA("2,b\n345,c\n") }, "1a 2b 345c"},
		"replaced by as much": {func(in inbox) { in.replaceA("2,b\n") }, "1a 2b"},
		"replaced by less":    {func(in inbox) { in.replaceA("2,\n") }, "1a 2NULL"},
		"saved with a line":   {func(in inbox) { in.replaceA("1,a\n2,b\n") }, "1a 2b"},
		"written over":        {func(in inbox) { in.overwrite("a", "22,b\n3,c\n") }, "1a 22b 3c"},
		"touched": {func(in inbox) {
			in.check(os.Chtimes(in.path("a"), time.Time{}, time.Now().Add(time.Hour)))
		}, "1a"},
		"delivered twice": {func(in inbox) { in.add("b", "1,a\n") }, "1a 1a"},
		"linked":          {func(in inbox) { in.check(os.Link(in.path("a"), in.path("b"))) }, "1a 1a"},
		"rotated": {func(in inbox) {
			in.add("a", "2,b\n")
			in.rename("a", "a.1")
			in.add("a", "1,a\n")
		}, "1a 1a 2b"},
		"written over with its time kept": {func(in inbox) {
			before, err := os.Stat(in.path("a"))
			in.check(err)
			in.overwrite("a", "2,b\n")
			in.check(os.Chtimes(in.path("a"), time.Time{}, before.ModTime()))
		}, "1a 2b"},
		"deleted for another with the same rows": {func(in inbox) {
			in.check(os.Remove(in.path("a")))
			in.add("b", "1,a\n")
		}, "1a 1a"},
	} {
		t.Run(name+" between runs", func(t *testing.T) {
			in := newInbox(t, "")
			in.add("a", "1,a\n")
			in.load("1a")
			time.Sleep(10 * time.Millisecond) // past a tick of the file system's clock
			c.change(in)
			in.load(c.rows)
			in.load(c.rows)
		})
		t.Run(name+" during one", func(t *testing.T) {
			t.Parallel()
			in := newInbox(t, "")
			in.add("a", "1,a\n")
			in.start("TABLE s")
			in.eventually("1\ta")
			time.Sleep(10 * time.Millisecond)
			c.change(in)
			in.await(c.rows, func() bool { return in.rows("q") == c.rows })
			in.add("last", "9,z\n")
			in.await("the last file", func() bool { return strings.HasSuffix(in.rows("q"), "9z") })
			in.equal(in.rows("q"), c.rows+" 9z")
		})
	}
}

func TestFilesThatSwapNamesOrComeBack(t *testing.T) {
	in := newInbox(t, "")
	in.add("a", "1,a\n")
	in.add("b", "2,b\n")
	in.load("1a 2b")
	in.rename("a", ".away")
	in.rename("b", "a")
	in.load("1a 2b")
	in.rename(".away", "b")
	in.add("b", "3,c\n")
	in.load("1a 2b 3c")
	in.overwrite("a", "4,d\n")
	in.load("1a 2b 3c 4d")
	in.overwrite("a", "2,b\n")
	in.load("1a 2b 2b 3c 4d")
}

func TestFilesThatAreRenamedAsTheyAreRead(t *testing.T) {
	in := newInbox(t, ", maxFilesPerTrigger 1")
	in.add("0", "0,x\n")
	in.start("SELECT count(*), count(DISTINCT id) FROM s")
	const files = 400
	for i := 1; i <= files; i++ {
		in.add(fmt.Sprint(i, ".part"), fmt.Sprintf("%d,x\n", i))
		time.Sleep(time.Duration(i%4) * time.Millisecond)
		in.rename(fmt.Sprint(i, ".part"), fmt.Sprint(i))
		in.rename(fmt.Sprint(i-1), fmt.Sprint(i-1, ".done"))
	}
	in.await("every row", func() bool { return strings.HasSuffix(in.sql("TABLE q"), fmt.Sprint("\t", files+1)) })
	in.equal(in.sql("TABLE q"), fmt.Sprint(files+1, "\t", files+1))
}

func TestAChangeInTheMiddleOfALargeFile(t *testing.T) {
	in := newInbox(t, "")
	padding := strings.Repeat("0,"+strings.Repeat("x", 1000)+"\n", 5000)
	const load = "INSERT INTO out SELECT * FROM s WHERE id > 0"
	in.add("a", padding+"1,a\n"+padding)
	in.once(load)
	in.overwrite("a", padding+"2,b\n"+padding+"3,c\n")
	in.start(load)
	in.await("the other content", func() bool { return in.rows("out") == "1a 2b 3c" })
	in.add("a", "4,d\n")
	in.await("the added line", func() bool { return strings.HasSuffix(in.rows("out"), "4d") })
	in.equal(in.rows("out"), "1a 2b 3c 4d")
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestWhatIsAddedToAFileIsReadAsItsStartWas(t *testing.T) {
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	for name, c := range map[string]struct{ file, options, first, second, rows string }{
		"a comment above the header": {"a", ", header true, comment '#'", "# note\nid,word\n1,a\n", "2,b\n", "1a 2b"},
		"carriage returns":           {"a", ", header true", "id,word\r1,a\r", "2,b\r", "1a 2b"},
		"a late line break":          {"a", "", "1,a", "\r\n2,b", "1a 2b"},
		"Latin-1": {
			"a", ", header true, encoding 'latin1'", "id,w\xf6rd\n1,a\n", "2,\xe9\n", "1a 2é",
		},
		"UTF-16": {
			"a", ", header true", "\xff\xfe" + wide("id,word\n1,a\n"), wide("2,b\n"), "1a 2b",
		},
		"gzip": {"a.gz", ", header true", gzipped("id,word\n1,a\n"), gzipped("2,b\n"), "1a 2b"},
		"records of several lines": {
			"a", ", header true, multiLine true", "id,\"wo\nrd\"\n1,a\n", "2,\"b\nc\"\n", "1a 2b c",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := newInbox(t, c.options)
			in.add(c.file, c.first)
			in.load("1a")
			in.add(c.file, c.second)
			in.once(loadInbox)
			got := in.sql("SELECT array_join(sort_array(collect_list(id || replace(word, '\n', ' '))), ' ') FROM out")
			in.equal(got, c.rows)
		})
	}
}

func TestTheRestOfALineIsNoRow(t *testing.T) {
	in := newInbox(t, "")
	in.add("a", "1,a\n23")
	in.load("1a 23NULL")
	in.add("a", "45,b\n")
	in.refuses("FAILED_READ_FILE.NO_HINT", "q", loadInbox)
}

func TestAFolderCheckpointOfFormat1Resumes(t *testing.T) {
	in := newInbox(t, "")
	in.installCheckpoint("folder1.json") // each of its files was read as "0,old\n"
	in.add("kept.csv", "0,old\n")
	in.add("grown.csv", "0,old\n1,a\n")
	in.add("shrunk.csv", "2,b\n")
	in.add("replaced.csv", "3,c\n456,d\n")
	in.load("1a 2b 3c 456d")
	in.rename("kept.csv", "moved.csv")
	in.add("deleted.csv", "7,new\n")
	in.overwrite("grown.csv", "8,new\n9,i\n")
	in.load("1a 2b 3c 456d 7new 8new 9i")
}

func TestAFolderCheckpointOfFormat2ResumesOnAnotherMachine(t *testing.T) {
	in := newInbox(t, "")
	in.installCheckpoint("folder2.json") // each of its files was read as "0,old\n"
	in.add("kept.csv", "0,old\n")
	in.add("grown.csv", "0,old\n1,a\n")
	in.add("replaced.csv", "2,new\n")
	in.load("1a 2new")
}

func TestOptionsPickTheFiles(t *testing.T) {
	for options, rows := range map[string]string{
		"":                                       "1a 2b",
		", pathGlobFilter '*.csv'":               "1a",
		", recursiveFileLookup true":             "1a 2b 3c",
		", modifiedAfter '2010-01-01T00:00:00'":  "2b",
		", modifiedBefore '2010-01-01T00:00:00'": "1a",
	} {
		in := newInbox(t, options)
		in.add("old.csv", "1,a\n")
		in.add("b.txt", "2,b\n")
		in.add("deep/er/c.csv", "3,c\n")
		in.check(os.Chtimes(in.path("old.csv"), time.Time{}, time.Unix(1e9, 0)))
		in.load(rows)
	}
}

func TestAnOptionThatWouldDoNothingIsRefused(t *testing.T) {
	u := newUser(t, t.TempDir())
	const broker = "kafka.bootstrap.servers '127.0.0.1:1', subscribe 't'"
	for source, class := range map[string]string{
		"csv OPTIONS (path 'DIR', cleanSource 'delete')":                       "NOT_IMPLEMENTED",
		"csv OPTIONS (path 'DIR', latestFirst true)":                           "NOT_IMPLEMENTED",
		"csv OPTIONS (path 'DIR', hedaer true)":                                "INVALID_OPTIONS.INVALID_KEY",
		"json OPTIONS (path 'DIR', header true)":                               "INVALID_OPTIONS.INVALID_KEY",
		"csv OPTIONS (path 'DIR', compression 'gzip')":                         "INVALID_OPTIONS.INVALID_VALUE",
		"kafka OPTIONS (" + broker + ", kafka.isolation.level 'serializable')": "INVALID_OPTIONS.INVALID_VALUE",
		"kafka OPTIONS (" + broker + ", format 'csv', header true)":            "NOT_IMPLEMENTED",
		"kafka OPTIONS (" + broker + ", format 'csv', quoteAll true)":          "INVALID_OPTIONS.INVALID_VALUE",
		"kafka OPTIONS (subscribe 'u') LOCATION 'kafka://127.0.0.1:1/topic=t'": "INVALID_OPTIONS.INVALID_VALUE",
		"json OPTIONS (format 'csv') LOCATION 'kafka://127.0.0.1:1/topic=t'":   "INVALID_OPTIONS.INVALID_VALUE",
		"socket LOCATION 'kafka://127.0.0.1:1/topic=t'":                        "INVALID_STREAM_DEFINITION",
		"socket OPTIONS (host '127.0.0.1', port 1, includeTimestamp true)":     "INVALID_OPTIONS.INVALID_VALUE",
	} {
		r, err := u.try("CREATE OR REPLACE STREAM s (n INT) USING " + source)
		u.fails(class, r, err)
	}
}

func TestFoldersOfORCAndAvro(t *testing.T) {
	for _, format := range []string{"orc", "avro"} {
		u := newUser(t, t.TempDir())
		u.sql("CREATE TABLE t (n INT) USING "+format+" LOCATION 'DIR/in'",
			"INSERT INTO t VALUES (1)",
			"CREATE STREAM s USING "+format+" OPTIONS (path 'DIR/in')")
		u.startAndCancel("q", "SELECT sum(n) FROM s")
		u.sql("INSERT INTO t VALUES (2)")
		u.eventually("3")
	}
}
