package gcs

import (
	"errors"
	"testing"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"

	"matchbook/engine/internal/storage/store"
)

func TestTokensComeFromSettingsThenGooglesDefaults(t *testing.T) {
	found := func(*credentials.DetectOptions) (*auth.Credentials, error) {
		return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: fixedToken("ambient")}), nil
	}
	none := func(*credentials.DetectOptions) (*auth.Credentials, error) { return nil, errors.New("none") }
	for _, c := range []struct {
		settings    store.Settings
		isLookalike bool
		detect      detector
		want        string
	}{
		{store.Settings{tokenKey: "given"}, false, found, "given"},
		{nil, false, found, "ambient"},
		{nil, false, none, ""},
		{nil, true, found, ""},
		{store.Settings{typeKey: "UNAUTHENTICATED"}, false, found, ""},
	} {
		tokens, _, err := chooseTokens(t.Context(), c.settings, c.isLookalike, c.detect)
		token := new(auth.Token)
		if tokens != nil {
			token, err = tokens.Token(t.Context())
		}
		if err != nil || token.Value != c.want {
			t.Errorf("%+v gives %+v, %v", c, token, err)
		}
	}
}
