package azure

import (
	"context"
	"errors"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"matchbook/engine/internal/storage/store"
	"matchbook/internal/cloudtest"
)

type chain struct{ err error }

func (c chain) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{}, c.err
}

func TestCredentialsComeFromSettingsThenTheEnvironmentThenTheChain(t *testing.T) {
	cloudtest.Isolate(t)
	a, err := parseAddress("files@shop.dfs.core.windows.net")
	if err != nil {
		t.Fatal(err)
	}
	expect := func(want credential, settings store.Settings, ambient chain) {
		t.Helper()
		got, err := a.chooseCredential(t.Context(), settings,
			func() (azcore.TokenCredential, error) { return ambient, nil })
		got.source = ""
		if got != want || err != nil {
			t.Errorf("%v gives %+v, %v; want %+v", settings, got, err, want)
		}
	}

	expect(credential{}, nil, chain{errors.New("nobody has signed in")})
	expect(credential{tokens: chain{}}, nil, chain{})
	expect(credential{}, store.Settings{"fs.azure.abfs.endpoint": "http://127.0.0.1:1"}, chain{})
	t.Setenv("AZURE_STORAGE_ACCOUNT_NAME", "other")
	t.Setenv("AZURE_STORAGE_SAS_TOKEN", "ambient")
	expect(credential{tokens: chain{}}, store.Settings{accountKey + ".other.dfs.core.windows.net": "k"}, chain{})
	t.Setenv("AZURE_STORAGE_ACCOUNT_NAME", "shop")
	expect(credential{sas: "ambient"}, nil, chain{})
	settings := store.Settings{accountKey: "all", accountKey + ".shop.blob.core.windows.net": "own"}
	expect(credential{key: "own"}, settings, chain{})
	settings[sasKey] = "signature"
	expect(credential{sas: "signature"}, settings, chain{})
	settings[authTypeKey] = "SharedKey"
	expect(credential{key: "own"}, settings, chain{})
}

func TestAnAuthorityNamesAContainerInAzure(t *testing.T) {
	cloudtest.Isolate(t)
	t.Setenv(connectionSetting, "AccountName=ambient;AccountKey=a2V5")
	for authority, want := range map[string]string{
		"files@shop.dfs.core.windows.net":       "https://shop.blob.core.windows.net/files",
		"files@shop.blob.core.chinacloudapi.cn": "https://shop.blob.core.chinacloudapi.cn/files",
		"files":                                 "https://ambient.blob.core.windows.net/files",
		"files@shop.dfs.example.org":            "",
		"shop.blob.core.windows.net":            "",
	} {
		a, err := parseAddress(authority)
		if got, _ := a.containerURL(nil); err == nil && got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %s, %v", authority, got, err)
		}
	}
}
