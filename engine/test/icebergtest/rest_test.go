package icebergtest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/laketest"
	"matchbook/internal/cloudtest"
)

const countStory = "SELECT count(*) FROM lake.shop.story"

func TestAnswersThroughARESTCatalogAreSparks(t *testing.T) {
	c := startCatalog(t)
	expectAnswers(t, c.Session, loadScript(t).Cases)
	c.ExpectError("SELECT id FROM iceberg.`$d/nothing`", "PATH_NOT_FOUND")
	c.ExpectError("SELECT * FROM report", "NOT_IMPLEMENTED", "views")
	c.ExpectError("USE lake.nowhere", "SCHEMA_NOT_FOUND")
	c.ExpectError("DROP TABLE story", "NOT_IMPLEMENTED")
	c.ExpectError("INSERT INTO story VALUES (5, 'five')", "NOT_IMPLEMENTED", "INSERT")
	for _, r := range c.received() {
		if r.Method != http.MethodGet || strings.Contains(r.URL.Path, c.Folder) {
			t.Errorf("the catalog got %s %s", r.Method, r.URL)
		}
	}
}

func TestAnswersFromAFolderInS3AreSparks(t *testing.T) {
	s3 := fillS3(t, archive(t), cloudtest.AccessKey)
	l := laketest.New(t, "SET "+catalogKey+" = "+catalogClass, "SET "+catalogKey+".type = hadoop",
		"SET "+catalogKey+".warehouse = "+warehouse)
	for key, value := range s3.Settings {
		l.Exec("SET " + catalogKey + ".hadoop." + key + " = " + value)
	}
	expectAnswers(t, l.Session, loadScript(t).Cases)

	for key, value := range s3.Settings {
		l.Exec("SET " + key + " = " + value)
	}
	l.Expect("SELECT id FROM 's3://data/lake/shop/story'", "1", "4")
}

func TestLittleIsAsked(t *testing.T) {
	c := startCatalog(t)
	c.Exec("SELECT 1", "SHOW CATALOGS", "SHOW TABLES")
	_, err := c.Session.Names(t.Context())
	c.Check(err)
	if requests := c.received(); len(requests) > 0 {
		t.Errorf("a catalog that was not used got %s", requests[0].URL)
	}

	c.Exec("SHOW TABLES IN lake.shop")
	if slices.ContainsFunc(c.received(), func(r *http.Request) bool { return r.PathValue("table") != "" }) {
		t.Error("tables were loaded to be listed")
	}

	const query = "SELECT max(city) FROM lake.shop.events WHERE at >= TIMESTAMP'2024-05-01 00:00:00Z'"
	c.Expect(query, "Łódź")
	if got := c.s3.Requests.Load(); got > 4 { // the list's size, the list, one manifest and one data file
		t.Errorf("S3 got %d requests", got)
	}
	c.received()
	c.Expect(query+" AND id IN (SELECT id FROM lake.shop.events)", "Łódź")
	if got := len(c.received()); got != 1 {
		t.Errorf("the catalog got %d requests", got)
	}
}

func TestCompletionKnowsTheTablesOfARESTCatalog(t *testing.T) {
	c := startCatalog(t)
	c.Exec("USE lake.shop.Eu")
	names, err := c.Session.Names(t.Context())
	c.Check(err)
	if len(names.Tables) == 0 || names.Tables[0].Name != "Orders" || len(names.Tables[0].Columns) != 2 {
		t.Errorf("got %v", names.Tables)
	}
}

func TestTokensAreRenewed(t *testing.T) {
	c := startCatalog(t, "token = given", "credential = me:open sesame", "scope = PRINCIPAL_ROLE:ALL",
		"header.Realm = r")
	valid, granted, seconds := "given", 0, 3600
	serve := func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.Header.Get("Realm") != "r":
			return refuse(w, http.StatusBadRequest, "No realm")
		case r.URL.Path != "/api/v1/oauth/tokens":
			return r.Header.Get("Authorization") != "Bearer "+valid && refuse(w, http.StatusUnauthorized, "Expired")
		case r.PostFormValue("client_id") != "me" || r.PostFormValue("client_secret") != "open sesame" ||
			r.PostFormValue("scope") != "PRINCIPAL_ROLE:ALL" || r.PostFormValue("grant_type") != "client_credentials":
			return refuse(w, http.StatusUnauthorized, "Who?")
		}
		granted++
		valid = fmt.Sprint("token", granted)
		reply(w, document{"access_token": valid, "expires_in": seconds})
		return true
	}
	c.intercept(serve)

	for _, step := range []struct {
		change func()
		want   int
	}{
		{func() {}, 0},
		{func() { valid = "none" }, 1},
		{func() {}, 1},
		{func() { valid, seconds = "none", 0 }, 2},
		{func() { seconds = 3600 }, 3}, // the server still takes the token, but it has said that it expires
	} {
		c.locked(step.change)
		c.Expect(countStory, "2")
		c.locked(func() {
			if granted != step.want {
				t.Errorf("%d tokens were granted, want %d", granted, step.want)
			}
		})
	}

	c.Exec("SET " + catalogKey + ".credential = me:wrong")
	c.ExpectError(countStory, "UNAUTHENTICATED", "Who?")
}

func TestOtherWaysToLogIn(t *testing.T) {
	for want, options := range map[string][]string{
		"Basic bWU6cHc=": {"rest.auth.type = basic", "rest.auth.basic.username = me", "rest.auth.basic.password = pw"},
		"/eu-north-1/glue/aws4_request": {
			"rest.sigv4-enabled = true", "rest.signing-name = glue", "rest.signing-region = eu-north-1",
			"rest.access-key-id = id", "rest.secret-access-key = key",
		},
	} {
		c := startCatalog(t, options...)
		c.Expect(countStory, "2")
		for _, r := range c.received() {
			if got := r.Header.Get("Authorization"); !strings.Contains(got, want) {
				t.Errorf("%s came with %q", r.URL, got)
			}
		}
	}
	startCatalog(t, "rest.auth.type = google").ExpectError(countStory, "NOT_IMPLEMENTED", "google")
}

func TestTheUsersOwnKeysServeWhereNoneAreHandedOut(t *testing.T) {
	c := startCatalog(t, "s3.access-key-id = "+vendedKey, "s3.secret-access-key = own")
	c.Expect(countStory, "2")

	c = startCatalog(t)
	c.Exec("SET fs.s3a.access.key = "+vendedKey, "SET fs.s3a.secret.key = own")
	c.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get("X-Iceberg-Access-Delegation") != "" && refuse(w, http.StatusBadRequest, "None to give")
	})
	c.Expect(countStory, "2")
}

func TestWhatACatalogAsksOfReadersIsDoneOrRefused(t *testing.T) {
	c := startCatalog(t)
	c.add(document{"config": keys(vendedKey), "storage-credentials": nil})
	c.Expect(countStory, "2")
	for want, additions := range map[string]document{
		"remote signing": {"config": document{"s3.remote-signing-enabled": "true"}, "storage-credentials": nil},
		"signing of":     {"config": document{"s3.remote-signing-enabled": "true"}, "storage-credentials": []any{}},
		"plan":           {"config": document{"scan-planning-mode": "server"}},
		"hide rows":      {"read-restrictions": document{"required-row-filter": false}},
	} {
		c.add(additions)
		c.ExpectError(countStory, "NOT_IMPLEMENTED", want)
	}
}

func TestFailuresOfTheServer(t *testing.T) {
	c := startCatalog(t)
	failures := []int{http.StatusServiceUnavailable, http.StatusTooManyRequests}
	c.intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if len(failures) == 0 {
			return false
		}
		w.WriteHeader(failures[0])
		failures = failures[1:]
		return true
	})
	c.Expect(countStory, "2")

	for status, want := range map[int]string{
		http.StatusUnauthorized: "UNAUTHENTICATED", http.StatusForbidden: "PERMISSION_DENIED",
		http.StatusNotAcceptable: "CATALOG_REQUEST_FAILED",
	} {
		c.intercept(func(w http.ResponseWriter, _ *http.Request) bool { return refuse(w, status, "Not today") })
		c.ExpectError(countStory, want, "Not today")
		c.ExpectError("SELECT * FROM lake.shop.story.files", want)
	}

	c.intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		reply(w, document{"next-page-token": "again"})
		return true
	})
	c.ExpectError("SHOW NAMESPACES IN lake", "CATALOG_REQUEST_FAILED", "repeats")
	c.ExpectError(countStory, "CATALOG_REQUEST_FAILED", "without its metadata")

	c.intercept(nil)
	c.Exec("SET " + catalogKey + ".warehouse = other")
	c.ExpectError(countStory, "CATALOG_REQUEST_FAILED", "No such warehouse")
	gone := httptest.NewServer(nil)
	gone.Close()
	c.Exec("SET " + catalogKey + ".uri = " + gone.URL)
	c.ExpectError(countStory, "CONNECTION_FAILED", gone.URL)
	c.Exec("RESET " + catalogKey + ".uri")
	c.ExpectError(countStory, "INVALID_CONF_VALUE", catalogKey+".uri")
}

func TestARedirectToAnotherServerIsNotFollowed(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was") }))
	defer other.Close()
	c := startCatalog(t, "header.Api-Key = secret")
	c.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, other.URL, http.StatusFound)
		return true
	})
	c.ExpectError(countStory, "CATALOG_REQUEST_FAILED", "302")
}

func TestAnInterruptEndsTheWait(t *testing.T) {
	c := startCatalog(t)
	ctx, interrupt := context.WithCancel(t.Context())
	c.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		interrupt()
		<-r.Context().Done()
		return true
	})
	_, err := c.Session.Execute(ctx, backend.Request{SQL: countStory})
	if !errors.Is(err, &sqlerr.Error{Class: "QUERY_CANCELLED"}) {
		t.Errorf("got %v", err)
	}
}

func TestNoSecretIsShownOrStored(t *testing.T) {
	c := startCatalog(t, "token = my-token", "header.X-Api-Key = my-header",
		"adls.auth.shared-key.account.key = my-key")
	c.Exec("CREATE VIEW stored AS SELECT * FROM lake.shop.story", "CREATE TABLE copied AS SELECT * FROM stored")
	var shown []string
	for _, statement := range []string{
		"SET", "SET " + catalogKey + ".header.X-Api-Key", "DESCRIBE EXTENDED lake.shop.story",
		"SHOW TBLPROPERTIES lake.shop.story", "SHOW CREATE TABLE lake.shop.story",
		"SHOW TABLE EXTENDED IN lake.shop LIKE 'story'", "DESCRIBE DATABASE EXTENDED lake.shop",
		"EXPLAIN EXTENDED SELECT * FROM stored", "SELECT _metadata FROM lake.shop.story",
	} {
		c.Exec(statement)
		shown = append(shown, c.Rows(statement)...)
	}
	for _, path := range c.Glob("warehouse/.catalog/default/tables/*.json") {
		shown = append(shown, c.Read(strings.TrimPrefix(path, c.Folder)))
	}
	c.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		return refuse(w, http.StatusUnauthorized, fmt.Sprint(r.Header))
	})
	shown = append(shown, c.Try(countStory).Error())

	for _, secret := range []string{"my-token", "my-header", "my-key", "vended-secret", "vended-token", "hunter2"} {
		if at := slices.IndexFunc(shown, func(text string) bool { return strings.Contains(text, secret) }); at >= 0 {
			t.Errorf("%s is in %s", secret, shown[at])
		}
	}
}
