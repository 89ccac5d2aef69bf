package web

import (
	"crypto/rand"
	"net/url"
	"strings"
	"sync"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// addresses keeps the private parts of addresses out of paths, which plans and messages show.
// The path of https://host/a.csv?sig=... is https://~ALIAS@host/a.csv, and only this process knows what that means.
type addresses struct {
	lock    sync.Mutex
	aliases map[private]string
	private map[string]private // by alias
}

// private is the user and the query of an address.
type private struct{ user, query string }

func (a *addresses) pathOf(written string) (string, error) {
	address, err := url.Parse(written)
	if err != nil || address.Host == "" {
		return "", sqlerr.New("INVALID_PATH", "The web address is malformed.").
			WithHint("Write a %% as %%25, and a space as %%20.")
	}
	host := address.Host
	if parts := (private{address.User.String(), address.RawQuery}); parts != (private{}) {
		host = a.aliasOf(parts) + "@" + host
	}
	return address.Scheme + "://" + host + address.EscapedPath(), nil
}

func (a *addresses) aliasOf(parts private) string {
	a.lock.Lock()
	defer a.lock.Unlock()
	if _, isAlias := a.private[parts.user]; isAlias && parts.query == "" { // the address is a path already
		return parts.user
	}
	if a.aliases == nil {
		a.aliases, a.private = map[private]string{}, map[string]private{}
	}
	if a.aliases[parts] == "" {
		alias := store.PrivateMark + strings.ToLower(rand.Text()[:12])
		a.aliases[parts], a.private[alias] = alias, parts
	}
	return a.aliases[parts]
}

// of returns the address that a path stands for.
func (a *addresses) of(path string) string {
	if !store.IsPrivate(path) {
		return path
	}
	scheme, rest, _ := strings.Cut(path, "://")
	alias, rest, _ := strings.Cut(rest, "@")
	a.lock.Lock()
	parts := a.private[alias]
	a.lock.Unlock()
	if parts.user != "" {
		rest = parts.user + "@" + rest
	}
	if parts.query != "" {
		rest += "?" + parts.query
	}
	return scheme + "://" + rest
}
