package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	delegationHeader = "X-Iceberg-Access-Delegation"

	// statusTokenExpired is the protocol's own.
	statusTokenExpired = 419

	attempts       = 5
	firstPause     = 100 * time.Millisecond // it doubles each time
	longestPause   = 30 * time.Second
	requestTimeout = 2 * time.Minute
	maxAnswerBytes = 256 << 20
)

// client follows no redirect to another origin, which would be told the headers.
var client = &http.Client{
	Timeout: requestTimeout,
	CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		const maxRedirects = 5
		first := earlier[0].URL
		if len(earlier) > maxRedirects || next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
			return http.ErrUseLastResponse
		}
		return nil
	},
}

// request is a GET.
type request struct {
	path    string
	query   url.Values
	subject string // what it asks for, as a message would say

	asksForCredentials bool
}

// get decodes the answer to a request. It logs in anew, once, if the server no longer takes the token.
func (s *server) get(ctx context.Context, r request, answer any) error {
	address := s.address + r.path
	if len(r.query) > 0 {
		address += "?" + strings.ReplaceAll(r.query.Encode(), "+", "%20")
	}
	for isFirst := true; ; isFirst = false {
		authorization, err := s.authorization(ctx)
		if err != nil {
			return err
		}
		header := s.header.Clone()
		if authorization != "" && header.Get("Authorization") == "" {
			header.Set("Authorization", authorization)
		}
		if r.asksForCredentials {
			header.Set(delegationHeader, "vended-credentials")
		}

		e := exchange{method: http.MethodGet, address: address, header: header, subject: r.subject, signer: s.signer}
		err = s.send(ctx, e, answer)
		if !isFirst || !hasStatus(err, http.StatusUnauthorized, statusTokenExpired) || !s.canLogIn() {
			return err
		}
		s.login.reject(authorization)
	}
}

// exchange is a request as it is sent.
type exchange struct {
	method, address string
	header          http.Header
	body            string
	signer          *signer // or nil
	subject         string
}

// send tries again, after a pause, for as long as a failure may pass.
func (s *server) send(ctx context.Context, e exchange, answer any) error {
	for attempt := 0; ; attempt++ {
		r, err := e.try(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case attempt+1 < attempts && mayPass(r, err):
		case err != nil:
			return s.unreachable(e, err)
		case r.status != http.StatusOK:
			return s.refusal(e, r)
		case json.Unmarshal(r.body, answer) != nil: // whose error may quote a secret
			return s.misunderstood(e)
		default:
			return nil
		}

		pause := firstPause << attempt
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(cmp.Or(r.retryAfter, pause/2+rand.N(pause)), longestPause)):
		}
	}
}

type response struct {
	status     int
	body       []byte
	retryAfter time.Duration
}

func (e exchange) try(ctx context.Context) (r response, _ error) {
	sent, err := http.NewRequestWithContext(ctx, e.method, e.address, strings.NewReader(e.body))
	if err != nil {
		return r, err
	}
	sent.Header = e.header.Clone()
	sent.Header.Set("Accept", "application/json")
	if e.signer != nil {
		if err := e.signer.sign(sent); err != nil {
			return r, err
		}
	}
	received, err := client.Do(sent)
	if err != nil {
		return r, err
	}
	defer received.Body.Close()

	seconds, _ := strconv.ParseUint(received.Header.Get("Retry-After"), 10, 16) // or else we choose
	r = response{status: received.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
	r.body, err = io.ReadAll(io.LimitReader(received.Body, maxAnswerBytes))
	return r, err
}

// mayPass is true of a server that is busy, and of a connection that was lost. It is not of one that was never made.
func mayPass(r response, err error) bool {
	if err != nil {
		return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	}
	switch r.status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}
