package bucket_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/internal/cloudtest"
)

const sumOfFile = "SELECT sum(id), count(text) FROM 's3://data/t'"

func withFile(t *testing.T) cloud {
	c := newCloud(t)
	c.put("t/a.parquet", c.parquet("SELECT id, md5(string(id)) AS text FROM range(50000)"))
	return c
}

// cutShort sends the headers of the true answer, and half its body.
func cutShort(w http.ResponseWriter, r *http.Request, server http.Handler) {
	whole := httptest.NewRecorder()
	server.ServeHTTP(whole, r)
	for name, values := range whole.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func reset(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func TestRequestsThatFailForAWhileAreMadeAgain(t *testing.T) {
	c := withFile(t)
	faults := map[string]cloudtest.Fault{
		"throttled": refusing(http.StatusServiceUnavailable, "SlowDown"),
		"too many":  refusing(http.StatusTooManyRequests, ""),
		"reset":     reset,
		"cut short": cutShort,
	}
	for name, fault := range faults {
		for _, request := range []string{"a.parquet", "prefix=t%2F"} {
			t.Log(name, request)
			c.s3.Intercept(when(http.MethodGet, request, 3, fault))
			c.another().Expect(sumOfFile, "1249975000|50000")
		}
	}
}

func TestAnObjectThatChangesDuringAQueryFailsIt(t *testing.T) {
	for _, heedsCondition := range []bool{true, false} {
		c := withFile(t)
		other := c.parquet("SELECT id + 1 AS id, md5(string(id)) AS text FROM range(50000)")
		var once sync.Once
		c.s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if strings.HasPrefix(r.Header.Get("Range"), "bytes=0-") { // after the footer
				once.Do(func() { c.put("t/a.parquet", other) })
				if heedsCondition && r.Header.Get("If-Match") != "" {
					refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
					return
				}
			}
			server.ServeHTTP(w, r)
		})
		c.ExpectError(sumOfFile, "s3://data/t/a.parquet changed")
		c.s3.Intercept(nil)
		c.Expect(sumOfFile, "1250025000|50000")
	}
}

func TestAnInterruptEndsAWaitForTheServer(t *testing.T) {
	c := withFile(t)
	for _, request := range []string{"prefix=", "a.parquet"} {
		ctx, interrupt := context.WithCancel(t.Context())
		c.s3.Intercept(when(http.MethodGet, request, 99, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			interrupt()
			<-r.Context().Done()
		}))
		_, err := c.Session.Execute(ctx, backend.Request{SQL: sumOfFile})
		if err == nil || sqlerr.From(err).Class != sqlerr.CancelledClass {
			t.Errorf("at %s it gave %v", request, err)
		}
	}
	c.s3.Intercept(nil)
	c.Expect(sumOfFile, "1249975000|50000")
}

func TestFailuresAreNamedAndAreNeverAnEmptyTable(t *testing.T) {
	c := withFile(t)
	c.Exec("CREATE TABLE stored USING parquet LOCATION 's3://data/t'")
	elsewhere := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
	}
	for want, fault := range map[string]cloudtest.Fault{
		"was denied: 403 SignatureDoesNotMatch":     refusing(http.StatusForbidden, "SignatureDoesNotMatch"),
		"was denied: 403 ExpiredToken":              refusing(http.StatusBadRequest, "ExpiredToken"),
		"There is no bucket data":                   refusing(http.StatusNotFound, "NoSuchBucket"),
		"There is no bucket for":                    refusing(http.StatusNotFound, ""),
		"is in the region eu-west-1, not us-east-1": elsewhere,
	} {
		c.s3.Intercept(fault)
		for _, table := range []string{"stored", "'s3://data/t/a.parquet'", "'s3://data/t/*.parquet'",
			"delta.`s3://data/t`"} {
			err := c.Try("FROM " + table)
			if err == nil || !strings.Contains(err.Error(), want) ||
				strings.Contains(err.Error(), cloudtest.SecretKey) {
				t.Errorf("%s gives %v, want %s", table, err, want)
			}
		}
	}
	c.Exec("SET fs.s3a.endpoint = http://127.0.0.1:1")
	c.ExpectError("FROM stored", "STORE_UNAVAILABLE", "could not be reached")
}

func TestABucketIsFollowedToItsRegionUnlessOneIsSet(t *testing.T) {
	c := withFile(t)
	c.Exec("RESET fs.s3a.endpoint.region")
	c.s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/") {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		refuse(w, http.StatusBadRequest, "AuthorizationHeaderMalformed")
	})
	c.Expect(sumOfFile, "1249975000|50000")
}

func TestCredentialsForOneFolderAreEnoughToReadIt(t *testing.T) {
	c := newCloud(t)
	c.put("team/v1.0/day=1/a.csv", "n\n5\n")
	c.s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		key := strings.TrimPrefix(r.URL.Path, "/data/")
		if strings.HasPrefix(key, "team/v1.0/") || strings.HasPrefix(r.URL.Query().Get("prefix"), "team/v1.0/") {
			server.ServeHTTP(w, r)
		} else {
			refuse(w, http.StatusForbidden, "AccessDenied")
		}
	})
	c.Expect("FROM 's3://data/team/v1.0'", "5|1")
	c.Expect("FROM 's3://data/team/v1.0/*/*.csv'", "5")
}

func TestCredentialsComeFromSettingsThenTheEnvironmentThenFiles(t *testing.T) {
	c := newCloud(t, "RESET fs.s3a.access.key", "RESET fs.s3a.secret.key")
	c.put("a.csv", "1\n")
	signers := make(chan string, 100)
	c.s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		signers <- r.Header.Get("Authorization")
		server.ServeHTTP(w, r)
	})
	expectSigner := func(want string, statements ...string) {
		t.Helper()
		reader := c.another()
		reader.Exec(append([]string{"RESET fs.s3a.access.key", "RESET fs.s3a.secret.key"}, statements...)...)
		reader.Expect("FROM csv.`s3://data/a.csv`", "1")
		for len(signers) > 0 {
			_, signer, _ := strings.Cut(<-signers, "Credential=")
			signer, _, _ = strings.Cut(signer, "/")
			if signer != want {
				t.Errorf("%q signed, want %q", signer, want)
			}
		}
	}

	expectSigner("")
	c.Write("credentials", "[default]\naws_access_key_id = file\naws_secret_access_key = s\n")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", c.Path("credentials"))
	expectSigner("file")
	t.Setenv("AWS_ACCESS_KEY_ID", "environment")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "s")
	expectSigner("environment")
	expectSigner("", "SET fs.s3a.aws.credentials.provider = org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider")
	keys := []string{"SET spark.hadoop.fs.s3a.access.key = setting", "SET spark.hadoop.fs.s3a.secret.key = s"}
	expectSigner("setting", keys...)
	expectSigner("own",
		append(keys, "SET fs.s3a.bucket.data.access.key = own", "SET fs.s3a.bucket.b.access.key = b")...)

	c.Exec("SET fs.s3a.encryption.algorithm = CSE-KMS")
	c.ExpectError("FROM csv.`s3://data/a.csv`", "NOT_IMPLEMENTED", "CSE-KMS")
}
