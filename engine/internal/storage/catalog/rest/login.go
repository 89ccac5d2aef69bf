package rest

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"matchbook/engine/sqlerr"
)

// The values of the option rest.auth.type.
const (
	noAuth    = "none"
	basicAuth = "basic"
	oauth2    = "oauth2"
	sigV4     = "sigv4"
)

// authType returns how the header Authorization is made. SigV4 comes on top of that.
func (s *server) authType() string {
	chosen := strings.ToLower(s.properties["rest.auth.type"])
	if chosen == sigV4 {
		chosen = strings.ToLower(s.properties["rest.auth.sigv4.delegate-auth-type"])
	}
	return cmp.Or(chosen, oauth2)
}

func (s *server) chooseAuthentication(ctx context.Context) (err error) {
	if t := s.authType(); t != noAuth && t != basicAuth && t != oauth2 {
		return sqlerr.NotImplemented("the authentication %s, which the catalog %s has", t, s.catalog)
	}
	if strings.EqualFold(s.properties["rest.auth.type"], sigV4) || isTrue(s.properties["rest.sigv4-enabled"]) {
		s.signer, err = s.newSigner(ctx)
	}
	return err
}

// authorization returns the value of that header, if it needs one.
func (s *server) authorization(ctx context.Context) (string, error) {
	p := s.properties
	switch s.authType() {
	case noAuth:
		return "", nil
	case basicAuth:
		pair := p["rest.auth.basic.username"] + ":" + p["rest.auth.basic.password"]
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)), nil
	}

	if current := s.login.current(p["token"]); current != "" || !s.canLogIn() {
		return current, nil
	}
	granted, err := s.requestToken(ctx)
	if err != nil {
		return "", err
	}
	return s.login.accept(granted), nil
}

func (s *server) canLogIn() bool { return s.authType() == oauth2 && s.properties["credential"] != "" }

type grant struct {
	Token   string      `json:"access_token"`
	Seconds json.Number `json:"expires_in"`
}

// requestToken logs in with OAuth's client credentials.
func (s *server) requestToken(ctx context.Context) (granted grant, _ error) {
	p := s.properties
	form := url.Values{"grant_type": {"client_credentials"}, "scope": {cmp.Or(p["scope"], "catalog")}}
	form.Set("client_secret", p["credential"])
	if id, secret, hasID := strings.Cut(p["credential"], ":"); hasID {
		form.Set("client_id", id)
		form.Set("client_secret", secret)
	}
	for _, key := range []string{"audience", "resource"} {
		if p[key] != "" {
			form.Set(key, p[key])
		}
	}

	e := exchange{method: http.MethodPost, header: s.header.Clone(), body: form.Encode(), subject: "a token"}
	e.header.Set("Content-Type", "application/x-www-form-urlencoded")
	e.address = cmp.Or(p["oauth2-server-uri"], "v1/oauth/tokens")
	if !strings.Contains(e.address, "://") {
		e.address = s.address + "/" + strings.TrimPrefix(e.address, "/")
	}
	if err := s.checkAddress("oauth2-server-uri", e.address); err != nil {
		return granted, err
	}
	err := s.send(ctx, e, &granted)
	if err == nil && granted.Token == "" {
		err = s.misunderstood(e)
	}
	if err != nil {
		return granted, sqlerr.From(err) // without its status, which says nothing of a table
	}
	return granted, nil
}

// login is the bearer token in use: the user's own until the server rejects it, and then those that are granted.
type login struct {
	lock     sync.Mutex
	granted  string    // as the header has it
	renewAt  time.Time // zero if the token did not say
	rejected bool
}

const bearer = "Bearer "

// current returns the header's value, or "" if there is no token that may still be good.
func (l *login) current(given string) string {
	l.lock.Lock()
	defer l.lock.Unlock()
	switch {
	case given != "" && !l.rejected:
		return bearer + given
	case l.renewAt.IsZero() || time.Now().Before(l.renewAt):
		return l.granted
	default:
		return ""
	}
}

func (l *login) accept(g grant) string {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.granted, l.renewAt = bearer+g.Token, time.Time{}
	if seconds, err := g.Seconds.Float64(); err == nil {
		const usedShare = 0.9
		l.renewAt = time.Now().Add(time.Duration(usedShare * seconds * float64(time.Second)))
	}
	return l.granted
}

// reject gives up a token, unless another request has already replaced it.
func (l *login) reject(authorization string) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.rejected = true
	if l.granted == authorization {
		l.granted = ""
	}
}
