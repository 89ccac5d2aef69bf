// Package fetch is what the stores behind HTTP share: connections, retries, and a cache of the bytes that were read.
package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// Refusal is a server's answer that a request has failed. It keeps none of the server's text, which may quote secrets.
type Refusal struct {
	Status int
	Code   string // the service's own name for the fault, if it gave one
	// Again is set if the request may succeed another time, though its status does not say so.
	Again bool

	retryAfter time.Duration
}

// NewRefusal returns that of a response.
func NewRefusal(response *http.Response, code string) *Refusal {
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // a date leaves it to the back-off
	return &Refusal{Status: response.StatusCode, Code: code, retryAfter: time.Duration(seconds) * time.Second}
}

func (r *Refusal) Error() string {
	if r.Code != "" {
		return fmt.Sprintf("%d %s", r.Status, r.Code)
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s", r.Status, http.StatusText(r.Status)))
}

// Is gives some statuses the meaning that they have for files.
func (r *Refusal) Is(target error) bool {
	switch r.Status {
	case http.StatusNotFound, http.StatusGone:
		return target == fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return target == fs.ErrPermission
	default:
		return false
	}
}

// HasStatus reports whether err is a Refusal with one of some statuses.
func HasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && slices.Contains(statuses, refusal.Status)
}

// IsClientsFault reports whether a request was turned down for what it asked, and so has changed nothing.
func IsClientsFault(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Status >= 300 && refusal.Status < 500 || store.IsFailure(err)
}

// broken is a request that got no whole answer.
type broken struct{ cause error }

// Broken returns the error for a request that got no whole answer.
func Broken(cause error) error {
	if failed, ok := errors.AsType[*url.Error](cause); ok { // which quotes the address, signature and all
		cause = failed.Err
	}
	return broken{cause}
}

func (b broken) Error() string { return secret.InAddresses(b.cause.Error()) }

// neverConnected reports whether the request was not even sent.
func (b broken) neverConnected() bool {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](b.cause)
	failed, isOfNetwork := errors.AsType[*net.OpError](b.cause)
	return isUntrusted || isOfNetwork && (failed.Op == "dial" || failed.Op == "proxyconnect")
}

const (
	mostTries   = 10 // which wait about 17 seconds in all
	mostDials   = 3  // since an address that takes no connection is usually a wrong one
	firstWait   = 50 * time.Millisecond
	longestWait = 5 * time.Second
)

// isTransient reports whether a request that has failed so many times is worth another.
func isTransient(err error, tries int) bool {
	if lost, ok := errors.AsType[broken](err); ok {
		return !lost.neverConnected() || tries < mostDials
	}
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Again || HasStatus(err, http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
}

// Retry makes a request, and makes it again, after ever longer waits, while it is throttled or breaks off.
func Retry[T any](ctx context.Context, request func() (T, error)) (T, error) {
	return RetryUpTo(ctx, mostTries, request)
}

// RetryUpTo is Retry with a number of tries of its own.
func RetryUpTo[T any](ctx context.Context, limit int, request func() (T, error)) (answer T, err error) {
	defer func() {
		if cause := recover(); cause != nil { // this may be a goroutine of its own
			err = sqlerr.Internal(cause)
		}
	}()
	waits := backoff.ExponentialBackOff{
		InitialInterval: firstWait, MaxInterval: longestWait, Multiplier: 2, RandomizationFactor: 0.5,
	}
	for tries := 1; ctx.Err() == nil; tries++ {
		store.TrafficOf(ctx).Requests.Add(1)
		answer, err = request()
		if err == nil || ctx.Err() == nil && (tries == limit || !isTransient(err, tries)) {
			return answer, err
		}

		wait := waits.NextBackOff()
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			wait = max(wait, min(refusal.retryAfter, longestWait))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return answer, ctx.Err()
}

// Do is Retry for a request that has no answer but its success.
func Do(ctx context.Context, request func() error) error {
	_, err := Retry(ctx, func() (struct{}, error) { return struct{}{}, request() })
	return err
}

// Explain returns a store.Failure for a request about a path that was denied, refused or never answered.
// Other errors, and that the path is absent, pass through. The advice is for a denial.
func Explain(path string, err error, advice string) error {
	_, isRefused := errors.AsType[*Refusal](err)
	_, isBroken := errors.AsType[broken](err)
	var reason *sqlerr.Error
	switch {
	case errors.Is(err, fs.ErrPermission):
		reason = sqlerr.New(store.ErrDenied.Class, "Access to %s was denied: %v.", path, err).WithHint("%s", advice)
	case isBroken:
		reason = sqlerr.New("STORE_UNAVAILABLE", "The server of %s could not be reached: %v.", path, err).
			WithHint("Check the network, and the address or the endpoint.")
	case isTransient(err, 0):
		reason = sqlerr.New("STORE_UNAVAILABLE", "The server of %s answered %v, %d times over.", path, err, mostTries).
			WithHint("Run the statement again later.")
	case isRefused && !errors.Is(err, fs.ErrNotExist):
		reason = sqlerr.New("STORE_REQUEST_FAILED", "The server of %s answered %v.", path, err)
	default:
		return err
	}
	return store.Failure{Reason: reason}
}
