package client

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/sqlerr"
)

const (
	failedClass = "CONNECTION_FAILED"
	// unclassified is for an exception that Spark has given no class.
	unclassified = "SPARK_ERROR"
)

var sessionEndings = []string{
	"INVALID_HANDLE.SESSION_CHANGED", "INVALID_HANDLE.SESSION_CLOSED", "INVALID_HANDLE.SESSION_NOT_FOUND",
}

var (
	leadingClass = regexp.MustCompile(`^\[([A-Z_][A-Z0-9_.]*)\] `)
	anyClass     = regexp.MustCompile(`(?m)(?:^|Exception: )\[([A-Z_][A-Z0-9_.]*)\] `)
	// afterMessage begins what Spark puts after its sentences: the state, the place, the plan or a stack trace.
	afterMessage = regexp.MustCompile(`\s*SQLSTATE: \w{5}|;? ?\(?line \d+,? pos \d+|\n+== SQL|\n\tat `)
	linePosition = regexp.MustCompile(`\bline (\d+),? pos (\d+)`)
	firstWord    = regexp.MustCompile(`^(?:\w+|\S)?`)
)

func detail[T any](s *status.Status) (found T, ok bool) {
	for _, d := range s.Details() {
		if found, ok := d.(T); ok {
			return found, true
		}
	}
	return found, false
}

// classOf returns the class of the error that Spark has answered with, or "".
func classOf(err error) string {
	s := status.Convert(err)
	info, _ := detail[*errdetails.ErrorInfo](s)
	if class := info.GetMetadata()["errorClass"]; class != "" {
		return class
	}
	if found := leadingClass.FindStringSubmatch(s.Message()); found != nil {
		return found[1]
	}
	return ""
}

// explain turns the failure of a call into an error for the user, placed in sql.
func (c *Client) explain(ctx context.Context, err error, sql string) *sqlerr.Error {
	s, isStatus := status.FromError(err)
	info, isSparks := detail[*errdetails.ErrorInfo](s)
	said := c.Address.conceal(s.Message())
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return sqlerr.From(ctx.Err())
	case !isStatus:
		return sqlerr.From(err)
	case slices.Contains(sessionEndings, classOf(err)) && c.Version != "":
		return c.lose()
	case s.Code() == codes.Unauthenticated || s.Code() == codes.PermissionDenied:
		return sqlerr.New("CONNECTION_REJECTED", "Spark at %s turned the request away: %s", c.Address, said).
			WithHint("Check the token, which comes from the address or from %s.", tokenVariable)
	case isSparks || classOf(err) != "" || s.Code() == codes.Unknown:
		return c.sparkError(s, info, sql)
	case s.Code() == codes.Unimplemented:
		return sqlerr.New(failedClass, "What answers at %s is not Spark Connect: %s", c.Address, said)
	case c.Version == "":
		return sqlerr.New(failedClass, "Spark cannot be reached at %s: %s.", c.Address, innermost(said)).
			WithHint("Check the host and the port, that a Spark Connect server runs there, " +
				"and whether it needs use_ssl=true.")
	default:
		return sqlerr.New(failedClass, "The connection to Spark at %s failed: %s.", c.Address, innermost(said)).
			WithHint("A statement that had reached Spark may have run. " +
				"The next one tries the same session again; %%connect local leaves it.")
	}
}

// innermost takes gRPC's wrapping off the description of a network's fault.
func innermost(said string) string {
	if _, description, ok := strings.Cut(said, `desc = `); ok {
		said = cmp.Or(strings.Trim(description, `"`), said)
	}
	return strings.TrimSuffix(strings.TrimPrefix(said, "transport: Error while dialing: "), ".")
}

// sparkError asks for the exception behind a status, whose own message is cut short and has no place.
func (c *Client) sparkError(s *status.Status, info *errdetails.ErrorInfo, sql string) *sqlerr.Error {
	details := &pb.ErrorDetailsResponse{}
	if id := info.GetMetadata()["errorId"]; id != "" {
		request := &pb.ErrorDetailsRequest{Session: c.session, User: c.user, Client: c.Address.userAgent, Error: id}
		c.tell("FetchErrorDetails", request, details)
	}

	// A failed job has no class, but what failed in its task may.
	exception := &pb.ErrorDetailsResponse_Exception{
		Message: s.Message(), Spark: &pb.ErrorDetailsResponse_Throwable{Class: classOf(s.Err())},
	}
	hasClass := func(e *pb.ErrorDetailsResponse_Exception) bool { return e.Spark.GetClass() != "" }
	if at := slices.IndexFunc(details.Exceptions, hasClass); at >= 0 {
		exception = details.Exceptions[at]
	} else if n := len(details.Exceptions); n > 1 && strings.HasPrefix(s.Message(), "Job aborted") {
		exception.Message = "A task failed on Spark: " + details.Exceptions[n-1].Message
	}

	e := &sqlerr.Error{
		Class:   cmp.Or(exception.Spark.Class, unclassified),
		Message: c.Address.conceal(cmp.Or(sentences(exception.Message), info.GetReason(), "Spark gave no reason.")),
		Span:    place(exception, sql),
	}
	if n := len(details.Exceptions); n > 1 {
		if cause := c.Address.conceal(sentences(details.Exceptions[n-1].Message)); !strings.Contains(e.Message, cause) {
			e.Hint = "The cause: " + cause
		}
	}
	return e
}

// ErrorIn returns the error that Spark has written in the place of a plan.
func ErrorIn(text string) *sqlerr.Error {
	if at := anyClass.FindAllStringSubmatchIndex(text, -1); at != nil {
		last := at[len(at)-1]
		return sqlerr.New(text[last[2]:last[3]], "%s", sentences(text[last[1]:]))
	}
	return sqlerr.New(unclassified, "%s", strings.Join(strings.Fields(sentences(text)), " "))
}

func sentences(message string) string {
	message = leadingClass.ReplaceAllString(strings.TrimSpace(message), "")
	if end := afterMessage.FindStringIndex(message); end != nil {
		message = message[:end[0]]
	}
	return strings.TrimSpace(message)
}

// place finds where in sql an exception arose. Spark counts in the text that it has after substituting
// ${...}, so a fragment that is not where it says is sought.
func place(exception *pb.ErrorDetailsResponse_Exception, sql string) sqlerr.Span {
	found := linePosition.FindStringSubmatch(exception.Message)
	if found != nil && exception.Spark.Class == "PARSE_SYNTAX_ERROR" {
		return wordAt(sql, found[1], found[2])
	}
	for _, p := range exception.Spark.Places {
		if p.ObjectName != "" || p.Fragment == "" {
			continue
		}
		start := byteOffset(sql, int(p.Start))
		if !strings.HasPrefix(sql[start:], p.Fragment) {
			start = strings.Index(sql, p.Fragment)
		}
		if start >= 0 {
			return sqlerr.Span{Text: sql, Start: start, End: start + len(p.Fragment)}
		}
	}
	return sqlerr.Span{}
}

// wordAt returns the word at a line, from one, and a position in it, from zero.
func wordAt(sql, line, position string) sqlerr.Span {
	number, _ := strconv.Atoi(line)
	characters, _ := strconv.Atoi(position)
	lines := strings.SplitAfter(sql, "\n")
	if number < 1 || number > len(lines) || strings.Contains(sql, "${") {
		return sqlerr.Span{}
	}
	start := len(strings.Join(lines[:number-1], "")) + byteOffset(lines[number-1], characters)
	return sqlerr.Span{Text: sql, Start: start, End: start + len(firstWord.FindString(sql[start:]))}
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		characters--
		if characters < 0 {
			return offset
		}
	}
	return len(text)
}
