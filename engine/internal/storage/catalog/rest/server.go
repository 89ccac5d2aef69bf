package rest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// server is a catalog's, once it has been asked for its configuration. Several sessions may use it at once.
type server struct {
	catalog    string
	properties map[string]string // the server's defaults, under the user's options, under the server's overrides
	address    string
	header     http.Header
	separator  string // between the levels of a namespace
	hasViews   bool

	login  *login
	signer *signer // nil without SigV4
}

// servers is by the name and the options of a catalog, so that its configuration and its token outlast a statement.
var servers = sync.OnceValue(func() *lru.Cache[string, *server] {
	const remembered = 64
	cache, _ := lru.New[string, *server](remembered) // fails only for a size below one
	return cache
})

func (c *Catalog) connect(ctx context.Context) (*server, error) {
	key := fmt.Sprintf("%q %q", c.name, c.options)
	if known, ok := servers().Get(key); ok {
		return known, nil
	}
	first, err := newServer(ctx, c.name, c.options, new(login))
	if err != nil {
		return nil, err
	}
	r := request{path: "/v1/config", subject: "its configuration"}
	if warehouse := c.options[catalog.FolderOption]; warehouse != "" {
		r.query = url.Values{"warehouse": {warehouse}}
	}
	var config struct {
		Defaults, Overrides map[string]string
		Endpoints           []string
	}
	err = first.get(ctx, r, &config)
	if hasStatus(err, http.StatusNotFound) {
		return nil, sqlerr.From(err).WithHint("Check its options uri and warehouse. The address ends before /v1.")
	}
	if err != nil {
		return nil, err
	}

	s, err := newServer(ctx, c.name, layered(config.Defaults, c.options, config.Overrides), first.login)
	if err != nil {
		return nil, err
	}
	s.hasViews = slices.Contains(config.Endpoints, "GET /v1/{prefix}/namespaces/{namespace}/views/{view}") ||
		isTrue(s.properties["view-endpoints-supported"])
	servers().Add(key, s)
	return s, nil
}

func isTrue(value string) bool { return strings.EqualFold(value, "true") }

func newServer(ctx context.Context, name string, properties map[string]string, login *login) (*server, error) {
	s := &server{catalog: name, properties: properties, header: http.Header{}, login: login}
	s.address = strings.TrimRight(properties["uri"], "/")
	if err := s.checkAddress("uri", s.address); err != nil {
		return nil, err
	}
	for key, value := range properties {
		if header, ok := strings.CutPrefix(key, "header."); ok {
			s.header.Set(header, value)
		}
	}
	s.separator, _ = url.PathUnescape(properties["namespace-separator"]) // or else the usual one
	s.separator = cmp.Or(s.separator, "\x1f")
	return s, s.chooseAuthentication(ctx)
}

// checkAddress takes none that could hold a secret, since messages show addresses.
func (s *server) checkAddress(option, address string) error {
	parsed, err := url.Parse(address)
	if err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != "" && parsed.User == nil {
		return nil
	}
	return s.badOption(option, "an address such as https://host/path, without a password")
}

func (s *server) badOption(option, wanted string) error {
	return sqlerr.New("INVALID_CONF_VALUE.REQUIREMENT", "spark.sql.catalog.%s.%s must be %s.",
		s.catalog, option, wanted)
}

// path returns that of a resource below the catalog's prefix, which comes already escaped.
func (s *server) path(segments ...string) string {
	path := "/v1/"
	if prefix := strings.Trim(s.properties["prefix"], "/"); prefix != "" {
		path += prefix + "/"
	}
	return path + strings.Join(slice.Map(segments, escape), "/")
}

func (s *server) namespacePath(database string, segments ...string) string {
	return s.path(append([]string{"namespaces", s.joined(catalog.Levels(database))}, segments...)...)
}

func (s *server) joined(levels []string) string { return strings.Join(levels, s.separator) }

// escape spells a name so that servers which take + for a space, and those which do not, both get it back.
func escape(segment string) string {
	if strings.Trim(segment, ".") == "" { // which would lead elsewhere
		return strings.Repeat("%2E", len(segment))
	}
	return strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
}

// listing is a page of namespaces or of tables, or all of the pages.
type listing struct {
	Namespaces  [][]string   `json:"namespaces"`
	Identifiers []identifier `json:"identifiers"`
	Next        string       `json:"next-page-token"`
}

type identifier struct {
	Name string `json:"name"`
}

func (s *server) list(ctx context.Context, r request) (all listing, _ error) {
	if r.query == nil {
		r.query = url.Values{}
	}
	if size := s.properties["rest-page-size"]; size != "" {
		r.query.Set("pageSize", size)
		r.query.Set("pageToken", "") // which asks for pages
	}
	for seen := map[string]bool{}; ; {
		var page listing
		if err := s.get(ctx, r, &page); err != nil {
			return listing{}, err
		}
		all.Namespaces = append(all.Namespaces, page.Namespaces...)
		all.Identifiers = append(all.Identifiers, page.Identifiers...)
		if page.Next == "" {
			return all, nil
		}
		if seen[page.Next] {
			return listing{}, sqlerr.New(failedClass, "The catalog %s repeats a page of %s.", s.catalog, r.subject)
		}
		seen[page.Next] = true
		r.query.Set("pageToken", page.Next)
	}
}
