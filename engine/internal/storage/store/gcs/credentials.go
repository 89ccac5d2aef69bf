package gcs

import (
	"context"
	"os"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// The keys of Hadoop's connector. That for a token is our own.
const (
	prefix      = "fs.gs."
	rootKey     = prefix + "storage.root.url"
	typeKey     = prefix + "auth.type"
	keyFileKey  = prefix + "auth.service.account.json.keyfile"
	tokenKey    = prefix + "auth.access.token"
	payerKey    = prefix + "requester.pays.project.id"
	fileSetting = "GOOGLE_APPLICATION_CREDENTIALS"
)

// lacking begin the keys that bear on who reads what, or on what is written, and that we do not act on.
var lacking = []string{
	prefix + "encryption.", prefix + "proxy.", prefix + "auth.impersonation.", prefix + "auth.access.token.provider",
	prefix + "auth.client.", prefix + "auth.refresh.token", prefix + "auth.workload.",
	prefix + "auth.service.account.private.key", prefix + "auth.service.account.keyfile",
}

const googlesRoot = "https://storage.googleapis.com"

// rootIn returns the address of the service, without a slash at its end.
func rootIn(settings store.Settings) string {
	root := settings[rootKey]
	if root == "" {
		root = os.Getenv("STORAGE_EMULATOR_HOST")
	}
	switch {
	case root == "":
		return googlesRoot
	case !strings.Contains(root, "://"):
		root = "http://" + root
	}
	return strings.TrimSuffix(root, "/")
}

type fixedToken string

func (t fixedToken) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: string(t)}, nil
}

// detector is credentials.DetectDefault, which ends by asking the machine's metadata service.
type detector func(*credentials.DetectOptions) (*auth.Credentials, error)

// chooseTokens returns the source of tokens, which is nil for a public bucket, and what to tell a user who is denied.
// The credentials of the environment go to Google alone.
func chooseTokens(
	ctx context.Context, settings store.Settings, isLookalike bool, detect detector,
) (_ auth.TokenProvider, advice string, _ error) {
	const unsigned = "The request had no credentials. Run `gcloud auth application-default login`, set " +
		fileSetting + ", or SET " + keyFileKey + "."
	options := &credentials.DetectOptions{Scopes: []string{"https://www.googleapis.com/auth/devstorage.read_write"}}
	switch {
	case settings[tokenKey] != "":
		return fixedToken(settings[tokenKey]), "Check " + tokenKey + ", or the catalog's token, and its rights.", nil
	case settings[keyFileKey] != "":
		found, err := credentials.NewCredentialsFromFile(credentials.ServiceAccount, settings[keyFileKey], options)
		if err != nil { // whose text is left out, since the setting may be the key itself, by mistake
			return nil, "", sqlerr.New(store.ErrDenied.Class, "%s names no service account's key file.", keyFileKey)
		}
		return found, "Check the service account in " + keyFileKey + ", and its rights.", nil
	case isLookalike || settings[typeKey] == "UNAUTHENTICATED":
		return nil, unsigned, nil
	}

	found, err := detect(options)
	if err != nil {
		return nil, unsigned, nil
	}
	if _, err := found.Token(ctx); err != nil {
		return nil, "Google's default credentials gave no token, and may have expired. " + unsigned, nil
	}
	return found, "Check Google's default credentials, and their rights.", nil
}
