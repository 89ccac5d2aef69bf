package icebergtest

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	"matchbook/engine/test/laketest"
	"matchbook/internal/cloudtest"
)

// vendedKey is the only one that the S3 of a restCatalog takes.
const vendedKey = "vended-access-key"

// restCatalog serves the tables in the archive, two names to a page, and hands out the keys to an S3 that has them.
type restCatalog struct {
	laketest.Lake
	s3    *cloudtest.Fake
	files fs.FS

	lock     sync.Mutex
	requests []*http.Request
	// first, if set, sees each request first, and says whether it has answered.
	first func(http.ResponseWriter, *http.Request) bool
	// additions go into each table's answer.
	additions document
}

// fillS3 returns one with the tables at the place where they were written, that answers only to one key.
func fillS3(t *testing.T, files fs.FS, key string) *cloudtest.Fake {
	s3 := cloudtest.StartFake(t)
	check(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		check(t, err)
		return s3.Put("lake/"+name, content)
	}))
	s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.Contains(r.Header.Get("Authorization"), "Credential="+key+"/") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		server.ServeHTTP(w, r)
	})
	return s3
}

// startCatalog returns a session whose catalog lake is a restCatalog, with some further options as KEY = VALUE.
func startCatalog(t *testing.T, options ...string) *restCatalog {
	c := &restCatalog{Lake: laketest.New(t), files: archive(t)}
	c.s3 = fillS3(t, c.files, vendedKey)
	const namespace = "GET /api/v1/north/one/namespaces/{namespace}"
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/config", c.config)
	routes.HandleFunc("GET /api/v1/north/one/namespaces", c.listNamespaces)
	routes.HandleFunc(namespace, c.loadNamespace)
	routes.HandleFunc(namespace+"/tables", c.listTables)
	routes.HandleFunc(namespace+"/tables/{table}", c.loadTable)
	routes.HandleFunc(namespace+"/views/report", func(w http.ResponseWriter, _ *http.Request) { reply(w, document{}) })

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.lock.Lock()
		defer c.lock.Unlock()
		c.requests = append(c.requests, r)
		if c.first == nil || !c.first(w, r) {
			routes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)

	// The test's name keeps it from meeting the client of an earlier server that had the same port.
	c.Exec("SET " + catalogKey + " = " + catalogClass)
	for _, option := range append([]string{
		"type = rest", "uri = " + server.URL + "/api/", "warehouse = " + t.Name(), "prefix = overridden",
		"s3.endpoint = " + c.s3.Endpoint,
	}, options...) {
		c.Exec("SET " + catalogKey + "." + option)
	}
	return c
}

// locked runs a function between two requests.
func (c *restCatalog) locked(f func()) {
	c.lock.Lock()
	defer c.lock.Unlock()
	f()
}

func (c *restCatalog) intercept(first func(http.ResponseWriter, *http.Request) bool) {
	c.locked(func() { c.first = first })
}

func (c *restCatalog) add(additions document) { c.locked(func() { c.additions = additions }) }

// received returns the requests since it was last called.
func (c *restCatalog) received() (requests []*http.Request) {
	c.locked(func() { requests, c.requests = c.requests, nil })
	return requests
}

func reply(w http.ResponseWriter, answer document) {
	_ = json.NewEncoder(w).Encode(answer) // the client reports what it misses
}

func refuse(w http.ResponseWriter, status int, message string) bool {
	w.WriteHeader(status)
	reply(w, document{"error": document{"message": message, "code": status}})
	return true
}

func (c *restCatalog) config(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("warehouse") != c.Name() {
		refuse(w, http.StatusNotFound, "No such warehouse")
		return
	}
	reply(w, document{
		"defaults":  document{"client.region": cloudtest.Region, "s3.endpoint": "http://127.0.0.1:1"},
		"overrides": document{"prefix": "north/one", "namespace-separator": "%7C"},
		"endpoints": []string{"GET /v1/{prefix}/namespaces/{namespace}/views/{view}"},
	})
}

func folderOf(namespace string) string { return path.Clean(strings.ReplaceAll(namespace, "|", "/")) }

func (c *restCatalog) has(name string) bool {
	_, err := fs.Stat(c.files, name)
	return err == nil
}

// page answers with some of the tables in a folder, or some of its other folders.
func (c *restCatalog) page(w http.ResponseWriter, r *http.Request, folder, key string, item func(string) any) {
	entries, _ := fs.ReadDir(c.files, folder)
	var items []any
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if c.has(name+"/metadata") == (key == "identifiers") {
			items = append(items, item(name))
		}
	}
	from, _ := strconv.Atoi(r.FormValue("pageToken"))
	answer := document{key: items[from:min(from+2, len(items))], "next-page-token": nil}
	if from+2 < len(items) {
		answer["next-page-token"] = fmt.Sprint(from + 2)
	}
	reply(w, answer)
}

func (c *restCatalog) listNamespaces(w http.ResponseWriter, r *http.Request) {
	levels := func(name string) any { return strings.Split(name, "/") }
	c.page(w, r, folderOf(r.FormValue("parent")), "namespaces", levels)
}

func (c *restCatalog) listTables(w http.ResponseWriter, r *http.Request) {
	identifier := func(name string) any { return document{"name": path.Base(name)} }
	c.page(w, r, folderOf(r.PathValue("namespace")), "identifiers", identifier)
}

func (c *restCatalog) loadNamespace(w http.ResponseWriter, r *http.Request) {
	if !c.has(folderOf(r.PathValue("namespace"))) {
		refuse(w, http.StatusNotFound, "No such namespace")
		return
	}
	reply(w, document{"properties": document{"comment": "wares", "location": warehouse, "password": "hunter2"}})
}

func (c *restCatalog) loadTable(w http.ResponseWriter, r *http.Request) {
	folder := folderOf(r.PathValue("namespace")) + "/" + r.PathValue("table")
	if !c.has(folder + "/metadata") {
		refuse(w, http.StatusNotFound, "No such table")
		return
	}
	name := metadataOf(c, c.files, folder)
	answer := document{"metadata-location": warehouse + "/" + name, "metadata": c.unpacked(name)}
	if r.Header.Get("X-Iceberg-Access-Delegation") == "vended-credentials" {
		answer["storage-credentials"] = []document{
			{"prefix": "s3", "config": keys("too-wide")},
			{"prefix": "s3://data/lake/" + folder, "config": keys(vendedKey)},
		}
	}
	maps.Copy(answer, c.additions)
	reply(w, answer)
}

func keys(id string) document {
	return document{"s3.access-key-id": id, "s3.secret-access-key": "vended-secret", "s3.session-token": "vended-token"}
}

func (c *restCatalog) unpacked(name string) json.RawMessage {
	file, err := c.files.Open(name)
	check(c, err)
	defer file.Close()
	var reader io.Reader = file
	if strings.Contains(name, ".gz") {
		reader, err = gzip.NewReader(file)
		check(c, err)
	}
	content, err := io.ReadAll(reader)
	check(c, err)
	return content
}
