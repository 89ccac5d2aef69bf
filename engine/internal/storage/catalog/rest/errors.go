package rest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

const failedClass = "CATALOG_REQUEST_FAILED"

// statusError is a server's refusal.
type statusError struct {
	status int
	shown  *sqlerr.Error
}

func (e statusError) Error() string { return e.shown.Error() }
func (e statusError) Unwrap() error { return e.shown }

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[statusError](err)
	return ok && slices.Contains(statuses, refused.status)
}

func (s *server) refusal(e exchange, status int, body []byte) error {
	answer := strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
	if reason := s.redact(e, reasonIn(body)); reason != "" {
		const maxRunes = 300
		answer += fmt.Sprintf(": %.*s", maxRunes, strings.TrimSuffix(reason, "."))
	}

	var err *sqlerr.Error
	switch {
	case status == http.StatusForbidden:
		err = sqlerr.New("PERMISSION_DENIED", "The catalog %s denies access to %s (%s).", s.catalog, e.subject, answer)
	case status == http.StatusUnauthorized, status == statusTokenExpired,
		status == http.StatusBadRequest && e.method == http.MethodPost:
		err = sqlerr.New("UNAUTHENTICATED", "The catalog %s does not accept the login (%s).", s.catalog, answer).
			WithHint("Check the option token or credential under spark.sql.catalog.%s, or those for SigV4.", s.catalog)
	default:
		err = sqlerr.New(failedClass, "The catalog %s has not given %s (%s).", s.catalog, e.subject, answer)
	}
	return statusError{status, err}
}

// reasonIn returns that in an error of the protocol's, of OAuth's or of Amazon's. Any other body is left unshown.
func reasonIn(body []byte) string {
	var answer struct {
		Error       any    `json:"error"`
		Description string `json:"error_description"`
		Message     string `json:"message"`
	}
	_ = json.Unmarshal(body, &answer)
	model, _ := answer.Error.(map[string]any)
	message, _ := model["message"].(string)
	code, _ := answer.Error.(string)
	firstLine, _, _ := strings.Cut(cmp.Or(message, answer.Description, code, answer.Message), "\n")
	return firstLine
}

func (s *server) unreachable(e exchange, cause error) error {
	if failed, ok := errors.AsType[*url.Error](cause); ok {
		cause = failed.Err // without the address, whose query may be a secret
	}
	if known, ok := errors.AsType[*sqlerr.Error](cause); ok {
		return known
	}
	return sqlerr.New("CONNECTION_FAILED", "The catalog %s cannot be reached at %s: %s.",
		s.catalog, e.origin(), s.redact(e, cause.Error()))
}

func (s *server) misunderstood(e exchange) error {
	return sqlerr.New(failedClass, "Asked for %s, the catalog %s at %s does not answer in Iceberg's REST protocol.",
		e.subject, s.catalog, e.origin())
}

func (e exchange) origin() string {
	parsed, err := url.Parse(e.address)
	if err != nil {
		return "its address"
	}
	return parsed.Scheme + "://" + parsed.Host
}

// redact takes out of a text whatever secrets a server could repeat.
func (s *server) redact(e exchange, text string) string {
	var secrets []string
	for key, value := range s.properties {
		if secret.IsKey(key) {
			_, afterID, _ := strings.Cut(value, ":")
			secrets = append(secrets, value, afterID)
		}
	}
	for name, values := range e.header {
		if name != delegationHeader && name != "Content-Type" {
			_, afterScheme, _ := strings.Cut(values[0], " ")
			secrets = append(secrets, values[0], afterScheme)
		}
	}

	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range secrets {
		if value != "" {
			pairs = append(pairs, value, secret.Redacted, url.QueryEscape(value), secret.Redacted)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
