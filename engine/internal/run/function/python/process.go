package python

import (
	"bufio"
	"context"
	"embed"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/data/mem/heap"
	"matchbook/engine/sqlerr"
)

// ExceptionClass is the class of the error for an exception in a UDF. Its message is the traceback.
const ExceptionClass = "PYTHON_EXCEPTION"

const (
	pythonVariable = "PYSPARK_PYTHON"
	choosingHint   = "Set " + pythonVariable + " to the Python that runs PySpark, before the server starts."

	// grace is how long a worker whose query has ended may go on. Under a LIMIT, that mostly spares it a restart.
	grace = 250 * time.Millisecond
)

//go:embed worker/*.py
var sources embed.FS

// modules are those that worker.py is sent, each after what it imports.
var modules = []string{"matchbook_plain", "matchbook_kinds"}

func source(module string) []byte {
	text, _ := sources.ReadFile("worker/" + module + ".py") // it is embedded
	return text
}

// findPython prefers the Python of the environment into which the wheel put this program.
func findPython() (string, error) {
	candidates := []string{"python3", "python"}
	if program, err := os.Executable(); err == nil {
		folder := filepath.Dir(program)
		candidates = slices.Insert(candidates, 0, filepath.Join(folder, "python3"), filepath.Join(folder, "python"))
	}
	if chosen := os.Getenv(pythonVariable); chosen != "" {
		candidates = []string{chosen}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", cannotStart("there is no program `%s`", candidates[len(candidates)-1])
}

func cannotStart(format string, args ...any) error {
	return sqlerr.New("PYTHON_WORKER_FAILED", "Python cannot be started for a UDF: "+format+".", args...).
		WithHint(choosingHint)
}

// environment is ours, without what would let a UDF into the server.
func environment(ours []string) []string {
	// As on Spark, hash() is the same in every worker, and each has one core. A later entry wins.
	defaults := []string{"PYTHONHASHSEED=0", "OMP_NUM_THREADS=1"}
	return append(defaults, slices.DeleteFunc(ours, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "SPARK_CONNECT_AUTHENTICATE_TOKEN" || name == "SPARK_REMOTE" // an address may hold the token
	})...)
}

// process is one worker. worker.py describes what is said to it. One goroutine at a time may use it.
type process struct {
	command  *exec.Cmd
	stdin    io.Closer
	requests *bufio.Writer
	replies  *bufio.Reader
	exited   chan struct{}
	isBroken bool // it has been killed, or cannot be understood

	version  string // of Python, such as 3.12; empty until it is ready
	loaded   map[instance]string
	keys     int // how many have been given to instances
	lastUsed time.Time
}

func startProcess() (*process, error) {
	python, err := findPython()
	if err != nil {
		return nil, err
	}
	command := exec.Command(python, "-u", "-c", string(source("worker"))) //nolint:noctx // it outlasts its first query
	command.Env = environment(command.Environ())
	command.Stderr = os.Stderr
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, cannotStart("%v", err)
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, cannotStart("%v", err)
	}
	if err := command.Start(); err != nil {
		return nil, cannotStart("%v", err)
	}

	p := &process{
		command:  command,
		stdin:    stdin,
		requests: bufio.NewWriter(stdin),
		replies:  bufio.NewReader(stdout),
		exited:   make(chan struct{}),
		loaded:   map[instance]string{},
	}
	go func() {
		_ = command.Wait() // this closes our ends of the pipes, though a child of the worker may hold the others
		close(p.exited)
	}()
	return p, nil
}

// watch kills the process soon after ctx ends, unless stop is called first.
func (p *process) watch(ctx context.Context) (stop func()) {
	done, left := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(left)
		select {
		case <-done:
		case <-time.After(grace):
			p.kill()
		}
	})
	return func() {
		close(done)
		if !cancel() {
			<-left
		}
	}
}

// kill may be called from any goroutine.
func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.exited
}

// end lets an idle process run its UDFs' last lines, and exit.
func (p *process) end() {
	const patience = 2 * time.Second
	_ = p.stdin.Close() // it may have ended already
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.kill()
	}
}

func (p *process) isUsable() bool {
	select {
	case <-p.exited:
		return false
	default:
		return !p.isBroken
	}
}

// prepare makes a new process ready for UDFs, and checks that it can unpickle those of a client.
func (p *process) prepare(clientVersion string) error {
	if p.version == "" {
		if err := p.greet(); err != nil {
			p.isBroken = true
			return err
		}
	}
	if p.version != clientVersion {
		return sqlerr.New("PYTHON_VERSION_MISMATCH", "The UDF comes from Python %s, but %s is Python %s.",
			clientVersion, p.command.Path, p.version).WithHint(choosingHint)
	}
	return nil
}

func (p *process) greet() error {
	for isGreeting := false; !isGreeting; { // a script that starts Python may print something first
		line, err := p.replies.ReadString('\n')
		if err != nil {
			return cannotStart("%s ended with %s", p.command.Path, p.lose())
		}
		p.version, isGreeting = strings.CutPrefix(strings.TrimSpace(line), "matchbook worker ")
	}

	for _, module := range modules {
		_, err := p.ask([]byte("install"), []byte(module), source(module))
		if err != nil {
			lines := strings.Split(strings.TrimSpace(sqlerr.From(err).Message), "\n")
			return cannotStart("%s needs PySpark 4.1 and PyArrow, and says \"%s\"", p.command.Path, lines[len(lines)-1])
		}
	}
	return nil
}

// tell sends a request that has no reply.
func (p *process) tell(parts ...[]byte) error {
	_, _ = p.requests.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(parts)))) // Flush has any error
	for _, part := range parts {
		_, _ = p.requests.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(part))))
		_, _ = p.requests.Write(part)
	}
	if err := p.requests.Flush(); err != nil {
		return p.died()
	}
	return nil
}

func (p *process) ask(parts ...[]byte) ([]byte, error) {
	const failure = '-'
	if err := p.tell(parts...); err != nil {
		return nil, err
	}
	var length int64
	if err := binary.Read(p.replies, binary.LittleEndian, &length); err != nil || length < 1 {
		return nil, p.died()
	}
	if err := heap.Admit(length); err != nil {
		p.lose()
		return nil, err
	}
	reply := make([]byte, length)
	if _, err := io.ReadFull(p.replies, reply); err != nil {
		return nil, p.died()
	}
	if reply[0] == failure {
		return nil, sqlerr.New(ExceptionClass, "%s", reply[1:])
	}
	return reply[1:], nil
}

// lose gives the process up, and returns how it ended.
func (p *process) lose() string {
	p.isBroken = true
	select {
	case <-p.exited:
	case <-time.After(grace): // the pipes close a moment before the status is known
		p.kill()
	}
	return p.command.ProcessState.String()
}

func (p *process) died() error {
	return sqlerr.New("PYTHON_WORKER_FAILED", "The Python worker exited unexpectedly, with %s.", p.lose()).
		WithHint("A UDF may have crashed it, or used too much memory. What it printed is on the server's stderr.")
}
