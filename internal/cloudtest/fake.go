// Package cloudtest serves object stores on loopback. Each comes with settings that name its address and its keys,
// so that no library looks for real ones.
package cloudtest

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// The bucket that each server has, and the keys to an S3 one.
const (
	Bucket    = "data"
	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
	Region    = "us-east-1"
)

// Server is an object store with an empty bucket.
type Server struct {
	Endpoint string            // with its scheme
	Root     string            // the path of the bucket
	Settings map[string]string // by Hadoop's keys
}

func s3Server(endpoint string) Server {
	return Server{Endpoint: endpoint, Root: "s3://" + Bucket, Settings: map[string]string{
		"fs.s3a.endpoint":        endpoint,
		"fs.s3a.endpoint.region": Region,
		"fs.s3a.access.key":      AccessKey,
		"fs.s3a.secret.key":      SecretKey,
	}}
}

// nowhere is where a request goes if, by a fault, it is made without a server's settings.
const nowhere = "http://127.0.0.1:1"

// Isolation is an environment in which the clouds' libraries find nothing of the machine's, and do not ask for it.
var Isolation = map[string]string{
	"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	"AWS_PROFILE": "", "AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_SESSION_TOKEN": "", "AWS_REGION": "",
	"AWS_WEB_IDENTITY_TOKEN_FILE": "", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "",
	"AWS_CONTAINER_CREDENTIALS_FULL_URI": "", "AWS_ENDPOINT_URL": nowhere, "AWS_ENDPOINT_URL_S3": nowhere,
	"STORAGE_EMULATOR_HOST":   nowhere,
	"AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential", "AZURE_STORAGE_CONNECTION_STRING": "",
	"AZURE_STORAGE_ACCOUNT_NAME": "", "AZURE_STORAGE_ACCOUNT": "", "AZURE_STORAGE_ACCOUNT_KEY": "",
	"AZURE_STORAGE_KEY": "", "AZURE_STORAGE_SAS_TOKEN": "",
}

// Isolate gives a test that environment.
func Isolate(t testing.TB) {
	for name, value := range Isolation {
		t.Setenv(name, value)
	}
}

// Fake is an S3 in memory, which checks no signature. It counts its requests, and misbehaves on demand.
type Fake struct {
	Server
	Requests atomic.Int64

	objects *s3mem.Backend
	server  *httptest.Server
	lock    sync.Mutex
	fault   Fault
}

// Fault answers a request in the place of the server. It may pass that on.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// NewFake returns one that must be closed.
func NewFake() *Fake {
	f := &Fake{objects: s3mem.New()}
	_ = f.objects.CreateBucket(Bucket) // which fails only if it exists
	honest := gofakes3.New(f.objects).Server()
	f.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.Requests.Add(1)
		f.lock.Lock()
		fault := f.fault
		f.lock.Unlock()
		if fault == nil {
			honest.ServeHTTP(w, r)
		} else {
			fault(w, r, honest)
		}
	}))
	f.Server = s3Server(f.server.URL)
	return f
}

// StartFake is NewFake for one that ends with its test.
func StartFake(t testing.TB) *Fake {
	Isolate(t)
	f := NewFake()
	t.Cleanup(f.Close)
	return f
}

// Close ends the server.
func (f *Fake) Close() {
	f.server.CloseClientConnections()
	f.server.Close()
}

// Intercept has a fault, or none for nil, take all later requests.
func (f *Fake) Intercept(fault Fault) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.fault = fault
}

// Put stores an object without a request.
func (f *Fake) Put(key string, content []byte) error {
	_, err := f.objects.PutObject(Bucket, key, map[string]string{}, bytes.NewReader(content), int64(len(content)), nil)
	return err
}

// Keys returns those of all objects, in order.
func (f *Fake) Keys() (keys []string) {
	listed, _ := f.objects.ListBucket(Bucket, nil, gofakes3.ListBucketPage{}) // which fails only without the bucket
	for _, object := range listed.Contents {
		keys = append(keys, object.Key)
	}
	return keys
}
