//go:build integration

package cloudtest

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"matchbook/internal/sparktest"
)

// Seaweed is SeaweedFS: a real S3 server, with an Iceberg REST catalog that wants SigV4 under the name s3.
type Seaweed struct {
	Server
	Catalog string // the address of the catalog
	master  string
}

// StartSeaweed needs weed on the PATH.
func StartSeaweed(t testing.TB) Seaweed {
	t.Helper()
	Isolate(t)
	dir := t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test",
		"actions": ["Admin", "Read", "Write", "List", "Tagging"],
		"credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, AccessKey, SecretKey)
	check(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))

	// Without both addresses it would listen on every interface.
	arguments := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3",
		"-s3.config=s3.json", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=100",
	}
	ports := map[string]string{}
	for _, name := range []string{
		"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc",
		"s3.port", "s3.port.grpc", "s3.port.iceberg",
	} {
		ports[name] = freePort(t)
		arguments = append(arguments, "-"+name+"="+ports[name])
	}
	s := Seaweed{
		Server:  s3Server("http://127.0.0.1:" + ports["s3.port"]),
		Catalog: "http://127.0.0.1:" + ports["s3.port.iceberg"],
		master:  "127.0.0.1:" + ports["master.port"] + "." + ports["master.port.grpc"],
	}
	serve(t, dir, s.Endpoint, "weed", arguments...)
	s.Shell(t, "s3.bucket.create -name "+Bucket)
	return s
}

// Shell runs one of the server's own commands.
func (s Seaweed) Shell(t testing.TB, command string) {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "weed", "shell", "-master="+s.master)
	shell.Stdin = strings.NewReader(command + "\n")
	if said, err := shell.CombinedOutput(); err != nil || strings.Contains(string(said), "error") {
		t.Fatalf("%s: %v\n%s", command, err, said)
	}
}

// StartAzurite needs Microsoft's azurite-blob on the PATH.
func StartAzurite(t testing.TB) Server {
	t.Helper()
	Isolate(t)
	const account = "test"
	key := base64.StdEncoding.EncodeToString([]byte(SecretKey))
	t.Setenv("AZURITE_ACCOUNTS", account+":"+key)
	port := freePort(t)
	endpoint := "http://127.0.0.1:" + port
	serve(t, t.TempDir(), endpoint, "azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", port,
		"--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent")

	credential, err := container.NewSharedKeyCredential(account, key)
	check(t, err)
	client, err := container.NewClientWithSharedKeyCredential(endpoint+"/"+account+"/"+Bucket, credential, nil)
	check(t, err)
	_, err = client.Create(t.Context(), nil)
	check(t, err)
	host := account + ".dfs.core.windows.net"
	settings := map[string]string{"fs.azure.abfs.endpoint": endpoint, "fs.azure.account.key." + host: key}
	return Server{Endpoint: endpoint, Root: "abfss://" + Bucket + "@" + host, Settings: settings}
}

// StartGoogle needs fake-gcs-server on the PATH.
func StartGoogle(t testing.TB) Server {
	t.Helper()
	dir, port := t.TempDir(), freePort(t)
	check(t, os.MkdirAll(filepath.Join(dir, "buckets", Bucket), 0o700))
	endpoint := "http://127.0.0.1:" + port
	serve(t, dir, endpoint, "fake-gcs-server", "-scheme", "http", "-host", "127.0.0.1", "-port", port,
		"-external-url", endpoint, "-backend", "memory", "-data", "buckets", "-log-level", "error")
	settings := map[string]string{"fs.gs.storage.root.url": endpoint, "fs.gs.auth.access.token": SecretKey}
	return Server{Endpoint: endpoint, Root: "gs://" + Bucket, Settings: settings}
}

func serve(t testing.TB, dir, endpoint, program string, arguments ...string) {
	t.Helper()
	server := exec.CommandContext(t.Context(), program, arguments...)
	server.Dir = dir
	sparktest.Serve(t, server, strings.TrimPrefix(endpoint, "http://"))
}

func freePort(t testing.TB) string {
	_, port, _ := net.SplitHostPort(sparktest.FreeEndpoint(t))
	return port
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
