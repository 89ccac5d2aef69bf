package rest

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/s3"
	"matchbook/engine/sqlerr"
)

// signer signs requests with AWS's Signature Version 4.
type signer struct {
	catalog string
	service string
	config  aws.Config
}

func (s *server) newSigner(ctx context.Context) (*signer, error) {
	p := s.properties
	if (p["rest.access-key-id"] == "") != (p["rest.secret-access-key"] == "") {
		return nil, s.badOption("rest.access-key-id", "set together with rest.secret-access-key")
	}
	config, err := s3.Config(ctx, store.Settings{
		"fs.s3a.access.key":      p["rest.access-key-id"],
		"fs.s3a.secret.key":      p["rest.secret-access-key"],
		"fs.s3a.session.token":   p["rest.session-token"],
		"fs.s3a.endpoint.region": cmp.Or(p["rest.signing-region"], p["client.region"]),
	})
	return &signer{catalog: s.catalog, service: cmp.Or(p["rest.signing-name"], "execute-api"), config: config}, err
}

// emptyHash is the SHA-256 of a GET's body.
const emptyHash = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

func (s *signer) sign(r *http.Request) error {
	keys, err := s.config.Credentials.Retrieve(r.Context())
	if err != nil {
		return sqlerr.New("UNAUTHENTICATED", "There are no AWS credentials for the catalog %s: %v.", s.catalog, err).
			WithHint("Set AWS_PROFILE, or the catalog's options rest.access-key-id and rest.secret-access-key.")
	}
	if token := r.Header.Get("Authorization"); token != "" { // whose place the signature takes
		r.Header.Set("Original-Authorization", token)
	}
	r.Header.Set("X-Amz-Content-Sha256", emptyHash)
	return v4.NewSigner().SignHTTP(r.Context(), keys, r, emptyHash, s.service, s.config.Region, time.Now())
}
