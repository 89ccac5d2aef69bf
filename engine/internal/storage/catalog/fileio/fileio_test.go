package fileio

import (
	"errors"
	"maps"
	"testing"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

func TestPropertiesBecomeSettings(t *testing.T) {
	got, err := Settings(map[string]string{
		"uri": "https://catalog.example", "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
		"hadoop.fs.s3a.endpoint": "http://a.example", "hadoop.fs.s3a.session.token": "of other keys",
		"s3.access-key-id": "id", "s3.secret-access-key": "key", "client.region": "eu-north-1",
		"gcs.oauth2.token": "bearer", "adls.sas-token.one.dfs.core.windows.net": "sas", "adls.sas-token.two": "sas",
		"adls.auth.shared-key.account.name": "three", "adls.auth.shared-key.account.key": "shared",
	})
	want := store.Settings{
		"fs.s3a.endpoint": "http://a.example", "fs.s3a.endpoint.region": "eu-north-1", "fs.s3a.assumed.role.arn": "",
		"fs.s3a.access.key": "id", "fs.s3a.secret.key": "key", "fs.s3a.session.token": "",
		"fs.gs.auth.access.token":                           "bearer",
		"fs.azure.sas.fixed.token.one.dfs.core.windows.net": "sas",
		"fs.azure.sas.fixed.token.two.dfs.core.windows.net": "sas",
		"fs.azure.account.key.three.dfs.core.windows.net":   "shared",
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOtherWaysToSignAreRefused(t *testing.T) {
	for key, value := range map[string]string{
		"s3.remote-signing-enabled": "true", "s3.sse.type": "custom", "client.assume-role.arn": "arn",
		"adls.token": "t",
	} {
		if _, err := Settings(map[string]string{key: value}); !errors.Is(err, &sqlerr.Error{Class: "NOT_IMPLEMENTED"}) {
			t.Errorf("%s gives %v", key, err)
		}
	}
}
