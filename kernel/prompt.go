package kernel

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"time"

	"github.com/peterh/liner"

	"matchbook/internal/secret"
	"matchbook/kernel/internal/assist"
	"matchbook/kernel/internal/cell"
	"matchbook/kernel/internal/magic"
)

const (
	firstPrompt = "matchbook> "
	laterPrompt = "       ..> "
)

var farewell = regexp.MustCompile(`(?i)^\s*[.\\]?(quit|exit|q)\s*;?\s*$`)

// otherShellsCommand matches help, and such as .tables, which are magics here.
var otherShellsCommand = regexp.MustCompile(`(?i)^\s*(?:(help)|[.\\](\w+))\s*;?\s*$`)

// prompt is a Shell at which a person types.
type prompt struct {
	*Shell
	editor      *liner.State
	typed       *bufio.Reader // read in the editor's place, if the output is no terminal
	historyFile string
	pending     string    // the lines of a statement that is not yet ended
	asked       time.Time // for the current line
}

// Interact runs what is typed at the program's terminal, until the input or ctx ends. An error, or Ctrl-C, ends only
// its statement. What is typed is added to historyFile, without its secrets.
func (s *Shell) Interact(ctx context.Context, historyFile string) error {
	p := &prompt{Shell: s, historyFile: historyFile}
	// A second Ctrl-C may fall between a statement and the next prompt, and must not end the session.
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, os.Interrupt)
	defer signal.Stop(ignored)
	if IsTerminal(s.Out) {
		p.openEditor(ctx)
		defer p.editor.Close()
	} else {
		p.typed = bufio.NewReader(os.Stdin)
	}

	for s.err == nil {
		line, err := p.awaitLine(ctx)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			p.pending = ""
		case errors.Is(err, io.EOF):
			s.write(s.Warnings, "\n")
			return nil
		case err != nil:
			return err
		case p.pending == "" && farewell.MatchString(line):
			return nil
		default:
			p.enter(ctx, line)
		}
	}
	return s.err
}

func (p *prompt) openEditor(ctx context.Context) {
	p.editor = liner.NewLiner()
	p.editor.SetCtrlCAborts(true)
	p.editor.SetMultiLineMode(true)
	p.editor.SetTabCompletionStyle(liner.TabPrints)
	p.editor.SetWordCompleter(func(line string, cursor int) (string, []string, string) {
		runes := []rune(line)
		return p.complete(ctx, string(runes[:cursor]), string(runes[cursor:]))
	})
	if history, err := os.Open(p.historyFile); err == nil { // there is none at first
		defer history.Close()
		_, _ = p.editor.ReadHistory(history) // what comes before a fault still serves
	}
}

// quickestTyping is the least time in which a person could begin a line and press Tab. Sooner, it was pasted.
const quickestTyping = 100 * time.Millisecond

// complete returns what could stand between the parts of a line that stay.
// A tab that completes nothing is kept, as it may be part of pasted text.
func (p *prompt) complete(ctx context.Context, before, after string) (head string, choices []string, tail string) {
	code := p.pending + before
	tab := []string{cell.TabAfter(code)}
	if strings.TrimSpace(before) == "" || time.Since(p.asked) < quickestTyping && p.pending != "" {
		return before, tab, after
	}
	ctx, stop := context.WithTimeout(ctx, completionTimeout)
	defer stop()
	matches, from := assist.Complete(ctx, code+after, len(code), p.Backend, names(ctx, p.Backend))
	if len(matches) == 0 || len(matches) == 1 && strings.EqualFold(matches[0].Text, code[from:]) {
		return before, tab, after
	}
	for _, m := range matches {
		choices = append(choices, m.Text)
	}
	return before[:max(0, from-len(p.pending))], choices, after
}

// awaitLine lets ctx end the wait, which the editor does not.
func (p *prompt) awaitLine(ctx context.Context) (string, error) {
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = p.readLine()
		read <- err
	}()
	select {
	case err := <-read:
		return line, err
	case <-ctx.Done():
		return "", io.EOF
	}
}

func (p *prompt) readLine() (string, error) {
	text := firstPrompt
	if p.pending != "" {
		text = laterPrompt
	}
	if p.editor != nil {
		p.asked = time.Now()
		return p.editor.Prompt(text)
	}
	p.write(p.Warnings, text)
	line, err := p.typed.ReadString('\n')
	return strings.TrimSuffix(line, "\n"), err
}

// enter runs the statements that a line ends, if it ends any.
func (p *prompt) enter(ctx context.Context, line string) {
	code := p.pending + line
	if found := otherShellsCommand.FindStringSubmatch(code); found != nil {
		code = "%" + strings.ToLower(found[1]+found[2])
	}
	if !cell.IsEntered(code, magic.LacksQuery) {
		p.pending = code + "\n"
		return
	}
	p.pending = ""
	p.remember(code)

	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if err := p.Run(ctx, Script{Code: code}); err != nil {
		p.warn(err.Error())
	}
}

func (p *prompt) remember(code string) {
	entry := cell.OneLine(code)
	if entry == "" || p.editor == nil {
		return
	}
	p.editor.AppendHistory(entry)
	if p.historyFile == "" {
		return
	}
	if err := appendLine(p.historyFile, secret.InSQL(cell.Conceal(entry))); err != nil {
		p.warn(fmt.Sprintf("The history is not saved: %v.", err))
		p.historyFile = ""
	}
}

// maxSavedEntry is the longest line that the editor reads back, in bytes. It would stop at a longer one.
const maxSavedEntry = 4000

// appendLine adds to a file that only its owner may read, and that other prompts may add to meanwhile.
func appendLine(path, line string) error {
	if len(line) > maxSavedEntry {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}
