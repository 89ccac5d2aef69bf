package client

import (
	"context"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"matchbook/engine/connect/internal/fakespark"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/sqlerr"
)

const batches = 20

// numbered answers any plan with batches of one row, whose data is its number.
func numbered(*pb.Plan) (responses []*pb.ExecuteResponse, _ error) {
	for i := range batches {
		batch := &pb.ArrowBatch{Rows: 1, FirstRow: new(int64(i)), Data: []byte{byte(i)}}
		responses = append(responses, &pb.ExecuteResponse{Batch: batch})
	}
	return responses, nil
}

func dial(t *testing.T, text string) (*Client, error) {
	t.Helper()
	address, err := ParseAddress(text)
	if err != nil {
		t.Fatal(err)
	}
	c, err := Dial(t.Context(), address)
	if err == nil {
		t.Cleanup(c.Close)
	}
	return c, err
}

func start(t *testing.T, script fakespark.Script) (*fakespark.Server, *Client) {
	t.Helper()
	clearEnvironment(t)
	if script.Answer == nil {
		script.Answer = numbered
	}
	server := fakespark.Start(t, script)
	c, err := dial(t, server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return server, c
}

func fetch(ctx context.Context, c *Client, sql string) (numbers []byte, err error) {
	err = c.Execute(ctx, &pb.Plan{Root: pb.SQLRelation(sql)}, func(response *pb.ExecuteResponse) error {
		numbers = append(numbers, response.Batch.GetData()...)
		return nil
	})
	return numbers, err
}

func wantEveryRowOnce(t *testing.T, c *Client) {
	t.Helper()
	numbers, err := fetch(t.Context(), c, "SELECT")
	if err != nil || len(numbers) != batches || !slices.IsSorted(numbers) || len(slices.Compact(numbers)) != batches {
		t.Errorf("got %v, %v", numbers, err)
	}
}

func wantClass(t *testing.T, err error, class string) sqlerr.Error {
	t.Helper()
	if err == nil || sqlerr.From(err).Class != class {
		t.Fatalf("got %v, want %s", err, class)
	}
	return *sqlerr.From(err)
}

func TestEveryCallCarriesTheAddressesParameters(t *testing.T) {
	clearEnvironment(t)
	const id = "550e8400-e29b-41d4-a716-446655440000"
	server := fakespark.Start(t, fakespark.Script{Answer: numbered})
	c, err := dial(t, server.URL+"/;token=hush;user_id=ann;user_agent=report;x-cluster=7;session_id="+id)
	if err != nil {
		t.Fatal(err)
	}

	wantEveryRowOnce(t, c)
	if _, err := c.Upload(t.Context(), make([]byte, 2*uploadChunk+1)); err != nil {
		t.Fatal(err)
	}
	c.Close()

	for _, method := range []string{"AnalyzePlan", "ExecutePlan", "AddArtifacts", "ReleaseExecute", "ReleaseSession"} {
		call := server.Calls(method)[0]
		request := call.Request.(interface {
			GetSession() string
			GetUser() *pb.User
			GetClient() string
		})
		got := slices.Concat([]string{request.GetSession(), request.GetUser().Id, request.GetClient()},
			call.Headers["authorization"], call.Headers["x-cluster"], call.Headers["token"], call.Headers["user_id"])
		if diff := cmp.Diff([]string{id, "ann", "report", "Bearer hush", "7"}, got); diff != "" {
			t.Errorf("%s: %s", method, diff)
		}
	}
}

func TestTLSChecksTheServerBeforeATokenIsSent(t *testing.T) {
	clearEnvironment(t)
	issuer := httptest.NewTLSServer(nil) // for its certificate, which is good for 127.0.0.1
	issuer.Close()
	secured := grpc.Creds(credentials.NewServerTLSFromCert(&issuer.TLS.Certificates[0]))
	server := fakespark.Start(t, fakespark.Script{Answer: numbered}, secured)
	address := server.URL + "/;use_ssl=true;token=hush"

	_, err := dial(t, address)
	e := wantClass(t, err, failedClass)
	if !strings.Contains(e.Message, "certificate") || server.Calls("AnalyzePlan") != nil {
		t.Errorf("an unknown issuer gave %v, after %d calls", e, len(server.Calls("AnalyzePlan")))
	}

	roots := filepath.Join(t.TempDir(), "roots.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})
	if err := os.WriteFile(roots, certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(rootsVariable, roots)
	c, err := dial(t, address)
	if err != nil {
		t.Fatal(err)
	}
	wantEveryRowOnce(t, c)
}

func TestAClosedPortIsReported(t *testing.T) {
	clearEnvironment(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	_, err = dial(t, "sc://"+listener.Addr().String())
	e := wantClass(t, err, failedClass)
	if !strings.Contains(e.Message, "cannot be reached at "+listener.Addr().String()) {
		t.Error(e)
	}
}

func TestAServerThatQuotesTheTokenIsNotRepeated(t *testing.T) {
	clearEnvironment(t)
	t.Setenv(tokenVariable, "hush")
	for class, refusal := range map[string]error{
		"CONNECTION_REJECTED": status.Error(codes.Unauthenticated, "Bearer hush has expired"),
		failedClass:           status.Error(codes.Unavailable, "no route for hush"),
		"NO_ACCESS":           fakespark.Failure("NO_ACCESS", "Not with hush."),
	} {
		server := fakespark.Start(t, fakespark.Script{Before: func(*fakespark.Server, string) error { return refusal }})
		_, err := dial(t, server.URL)
		e := wantClass(t, err, class)
		if strings.Contains(e.Message+e.Hint, "hush") || !strings.Contains(e.Message, "***") {
			t.Error(e)
		}
	}
}

func TestABrokenStreamGoesOnWithoutLosingOrRepeatingRows(t *testing.T) {
	busy, _ := status.New(codes.ResourceExhausted, "busy").
		WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(time.Millisecond)})
	for name, fault := range map[string]func(*fakespark.Server) error{
		"the connection is cut": func(s *fakespark.Server) error {
			s.Cut()
			return io.EOF
		},
		"the server ends it": func(*fakespark.Server) error { return io.EOF },
		"a proxy is unavailable": func(*fakespark.Server) error {
			return status.Error(codes.Unavailable, "restarting")
		},
		"the server asks for time": func(*fakespark.Server) error { return busy.Err() },
		"the cursor is handed over": func(*fakespark.Server) error {
			return fakespark.Failure("INVALID_CURSOR.DISCONNECTED", "Taken.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			var struck sync.Map
			strike := func(s *fakespark.Server, _ grpc.ServerStream, position int) error {
				if _, before := struck.LoadOrStore(position, true); !before && position%(batches/2) == 0 {
					return fault(s)
				}
				return nil
			}
			server, c := start(t, fakespark.Script{BeforeResponse: strike})
			wantEveryRowOnce(t, c)
			runs := len(server.Calls("ExecutePlan"))
			resumptions := len(server.Calls("ReattachExecute"))
			if runs != 1 || resumptions < 3 {
				t.Errorf("it was run %d times and resumed %d times", runs, resumptions)
			}
		})
	}
}

func TestAPlanThatNeverArrivedIsSentAgain(t *testing.T) {
	var runs atomic.Int32
	_, c := start(t, fakespark.Script{
		Answer: func(plan *pb.Plan) ([]*pb.ExecuteResponse, error) {
			runs.Add(1)
			return numbered(plan)
		},
		Before: func(s *fakespark.Server, method string) error {
			if method == "ExecutePlan" && len(s.Calls(method)) == 1 {
				return status.Error(codes.Unavailable, "lost on the way")
			}
			return nil
		},
	})
	wantEveryRowOnce(t, c)
	if runs.Load() != 1 {
		t.Errorf("it ran %d times", runs.Load())
	}
}

func TestAGapInTheRowsIsAnError(t *testing.T) {
	_, c := start(t, fakespark.Script{Answer: func(plan *pb.Plan) ([]*pb.ExecuteResponse, error) {
		responses, err := numbered(plan)
		return slices.Delete(responses, 3, 4), err
	}})
	_, err := fetch(t.Context(), c, "SELECT")
	wantClass(t, err, "INVALID_CURSOR.POSITION_NOT_AVAILABLE")
}

func TestALostSessionIsReportedAndNeverReplaced(t *testing.T) {
	for name, position := range map[string]int{"before the first row": 0, "among the rows": 5} {
		t.Run(name, func(t *testing.T) {
			var runs atomic.Int32
			server, c := start(t, fakespark.Script{
				Answer: func(plan *pb.Plan) ([]*pb.ExecuteResponse, error) {
					runs.Add(1)
					return numbered(plan)
				},
				BeforeResponse: func(s *fakespark.Server, _ grpc.ServerStream, at int) error {
					if at < position {
						return nil
					}
					s.Restart()
					return status.Error(codes.Unavailable, "going down")
				},
			})

			_, err := fetch(t.Context(), c, "INSERT")
			wantClass(t, err, "INVALID_HANDLE.SESSION_CHANGED")
			calls := len(server.Calls("AnalyzePlan"))
			wantClass(t, c.Check(t.Context()), "INVALID_HANDLE.SESSION_CHANGED")
			if runs.Load() != 1 || len(server.Calls("AnalyzePlan")) != calls {
				t.Errorf("it ran %d times, or the server was asked again", runs.Load())
			}
		})
	}
}

func TestAServerThatStaysAwayIsGivenUpOn(t *testing.T) {
	server, c := start(t, fakespark.Script{})
	c.retryLimits = retryLimits{unanswered: 2 * firstPause, underWay: 2 * firstPause}
	server.Stop()
	_, err := fetch(t.Context(), c, "SELECT")
	wantClass(t, err, failedClass)
	if c.Lost() {
		t.Error("the session may yet be there")
	}
}

func TestAnInterruptStopsTheOperationOnTheServer(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	hang := func(_ *fakespark.Server, stream grpc.ServerStream, _ int) error {
		interrupt()
		<-stream.Context().Done()
		return io.EOF
	}
	server, c := start(t, fakespark.Script{BeforeResponse: hang})
	_, err := fetch(ctx, c, "SELECT")
	wantClass(t, err, sqlerr.CancelledClass)
	started := server.Calls("ExecutePlan")[0].Request.(*pb.ExecuteRequest)
	stopped := server.Calls("Interrupt")[0].Request.(*pb.InterruptRequest)
	if stopped.Operation != started.Operation || stopped.Scope != pb.InterruptRequest_OPERATION {
		t.Errorf("%v does not stop %v", stopped, started)
	}
}

func TestSparksErrors(t *testing.T) {
	type exception = pb.ErrorDetailsResponse_Exception
	type place = pb.ErrorDetailsResponse_Place
	classed := func(class, message string, places ...*place) *exception {
		return &exception{Message: message, Spark: &pb.ErrorDetailsResponse_Throwable{Class: class, Places: places}}
	}

	aborted := &exception{Message: "Job aborted due to stage failure: Task 0 failed\n\tat somewhere"}
	placed := classed("DIVIDE_BY_ZERO", "[DIVIDE_BY_ZERO] No. SQLSTATE: 22012\n== SQL",
		&place{Start: 25, Fragment: "1 / n"})
	misplaced := classed("DIVIDE_BY_ZERO", "No.", &place{Start: 99, Fragment: "1 / n"})
	inView := classed("DIVIDE_BY_ZERO", "No.", &place{ObjectName: "v", Fragment: "1 / n"})
	unparsed := classed("PARSE_SYNTAX_ERROR", "\n[PARSE_SYNTAX_ERROR] Near 1. SQLSTATE: 42601 (line 2, pos 6)\n")
	const sql = "SELECT 'é', 1 / n,\n  'é' 1 / n"

	for _, test := range []struct {
		exceptions []*exception
		want       string
		start      int
	}{
		{[]*exception{placed}, "[DIVIDE_BY_ZERO] No.", 27},
		{[]*exception{aborted, misplaced}, "[DIVIDE_BY_ZERO] No.", 13},
		{[]*exception{inView}, "[DIVIDE_BY_ZERO] No.", 0},
		{[]*exception{unparsed}, "[PARSE_SYNTAX_ERROR] Near 1.", 27},
		{[]*exception{aborted, {Message: "long overflow"}}, "[SPARK_ERROR] A task failed on Spark: long overflow", 0},
		{nil, "[SPARK_ERROR] Job aborted due to stage failure: Task 0 failed", 0},
	} {
		failure, _ := status.New(codes.Internal, aborted.Message).
			WithDetails(&errdetails.ErrorInfo{Metadata: map[string]string{"errorId": "1"}})
		_, c := start(t, fakespark.Script{
			Answer:  func(*pb.Plan) ([]*pb.ExecuteResponse, error) { return nil, failure.Err() },
			Details: &pb.ErrorDetailsResponse{Exceptions: test.exceptions},
		})
		_, err := fetch(t.Context(), c, sql)
		if e := sqlerr.From(err); e.Error() != test.want || e.Span.Start != test.start {
			t.Errorf("got %v at %d, want %s at %d", e, e.Span.Start, test.want, test.start)
		}
	}
}
