package rest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"matchbook/engine/internal/storage/store/fetch"
)

const (
	delegationHeader = "X-Iceberg-Access-Delegation"

	// statusTokenExpired is the protocol's own.
	statusTokenExpired = 419

	// mostTries wait under two seconds in all. A catalog also answers 500 for a table that is broken for good.
	mostTries      = 6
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
	body, err := fetch.RetryUpTo(ctx, mostTries, func() ([]byte, error) { return e.try(ctx) })
	refused, isRefused := errors.AsType[*fetch.Refusal](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case isRefused:
		return s.refusal(e, refused.Status, body)
	case err != nil:
		return s.unreachable(e, err)
	case json.Unmarshal(body, answer) != nil: // whose error may quote a secret
		return s.misunderstood(e)
	default:
		return nil
	}
}

// try returns the body of a refusal too.
func (e exchange) try(ctx context.Context) ([]byte, error) {
	sent, err := http.NewRequestWithContext(ctx, e.method, e.address, strings.NewReader(e.body))
	if err != nil {
		return nil, err
	}
	sent.Header = e.header.Clone()
	sent.Header.Set("Accept", "application/json")
	if e.signer != nil {
		if err := e.signer.sign(sent); err != nil {
			return nil, err
		}
	}
	received, err := client.Do(sent)
	if err != nil {
		return nil, lost(err)
	}
	defer received.Body.Close()

	body, err := io.ReadAll(io.LimitReader(received.Body, maxAnswerBytes))
	switch {
	case err != nil:
		return nil, lost(err)
	case received.StatusCode != http.StatusOK:
		return body, fetch.NewRefusal(received, "")
	default:
		return body, nil
	}
}

// lost marks a request that got no answer as worth another, unless it has already waited out the timeout.
func lost(err error) error {
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return err
	}
	return fetch.Broken(err)
}
