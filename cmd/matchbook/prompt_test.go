//go:build unix

package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// asProgram, in the environment, has the test's own binary stand in for the program.
const asProgram = "RUN_AS_MATCHBOOK"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

// terminal is a person at the prompt.
type terminal struct {
	*testing.T
	program *exec.Cmd
	tty     *os.File
	unread  string
}

func openPrompt(t *testing.T, history string) *terminal {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(stop)
	self, _ := os.Executable()
	program := exec.CommandContext(ctx, self, "sql")
	program.Dir = t.TempDir()
	program.Env = append(os.Environ(), asProgram+"=1", "TERM=xterm", "MATCHBOOK_HISTORY="+history)
	tty, err := pty.StartWithSize(program, &pty.Winsize{Rows: 40, Cols: 120})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tty.Close() })
	p := &terminal{T: t, program: program, tty: tty}
	p.press("", ready)
	return p
}

const ready = "matchbook> "

// press sends keys, and waits for some texts to be shown in turn.
func (p *terminal) press(keys string, awaited ...string) {
	p.Helper()
	_, _ = io.WriteString(p.tty, keys)
	chunk := make([]byte, 4096)
	for _, text := range awaited {
		for !strings.Contains(p.unread, text) {
			n, err := p.tty.Read(chunk)
			if err != nil {
				p.Fatalf("after %q, %q never came: %q", keys, text, p.unread)
			}
			p.unread += string(chunk[:n])
		}
		_, p.unread, _ = strings.Cut(p.unread, text)
	}
}

func (p *terminal) leave(keys string) {
	p.Helper()
	p.press(keys)
	go func() { _, _ = io.Copy(io.Discard, p.tty) }()
	if err := p.program.Wait(); err != nil {
		p.Error(err)
	}
}

func TestThePrompt(t *testing.T) {
	const up, interrupt, end = "\x1b[A", "\x03", "\x04"
	history := filepath.Join(t.TempDir(), "history")
	p := openPrompt(t, history)
	p.press("CREATE TEMP VIEW stock AS SELECT 21 AS quantity;\r", "Created", ready)
	p.press("SELECT 2 * -- twice\r", "..> ")
	p.press("\r\tquantity FROM stock;\r", "42", "1 row", ready)
	p.press("SELECT length('a\tb') + 70 + sum(quant\t) FROM sto\t;\r", "94", "1 row", ready)
	p.press(".tables\r", "temporary view", ready)
	p.press("%plot bar title=Stock\rSELECT 'a', 5;\r", "█ 5", ready)
	p.press("SELECT nope;\r", "UNRESOLVED_COLUMN", ready)
	p.press("SELECT 'abandoned\r", "..> ")
	p.press("halfway", "halfway")
	p.press(interrupt, "^C", ready)
	p.press("SELECT sum(hash(id)) FROM range(1000000000000);\r", "rows read")
	p.press(interrupt, "QUERY_CANCELLED", ready)
	p.press("SET db.password = hush;\r", "1 row", ready)
	p.press("SELECT 6 *\r7 * 2;\r", "84", ready)
	p.leave(end)

	p = openPrompt(t, history)
	p.press(up+"\r", "84", ready)
	p.leave("quit\r")
	if saved, _ := os.ReadFile(history); strings.Contains(string(saved), "hush") {
		t.Errorf("the history has a password: %s", saved)
	}
}
