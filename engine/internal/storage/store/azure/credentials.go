package azure

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

// The keys of Hadoop's connectors. Each may be followed by the host of one account.
const (
	accountKey  = "fs.azure.account.key"
	sasKey      = "fs.azure.sas.fixed.token"
	clientKey   = "fs.azure.account.oauth2.client."
	authTypeKey = "fs.azure.account.auth.type"
)

// lacking begin the keys that bear on who reads what, or on what is written, and that we do not act on.
var lacking = []string{
	"fs.azure.encryption.", "fs.azure.account.keyprovider", "fs.azure.account.oauth2.refresh.token",
	"fs.azure.account.oauth2.user.",
}

// credential is one way to be let in. At most one of its first fields is set.
type credential struct {
	key, sas, connection string
	tokens               azcore.TokenCredential
	source               string // for messages
}

// defaultChain returns Azure's own, which also asks the machine's metadata service.
func defaultChain() (azcore.TokenCredential, error) { return azidentity.NewDefaultAzureCredential(nil) }

// chooseCredential takes the settings before the environment, and none for a public container.
func (a address) chooseCredential(
	ctx context.Context, settings store.Settings, chain func() (azcore.TokenCredential, error),
) (credential, error) {
	kind := strings.ToLower(a.setting(settings, authTypeKey))
	allows := func(wanted string) bool { return kind == "" || kind == wanted }
	key := a.setting(settings, accountKey)
	sas := cmp.Or(settings["fs.azure.sas."+a.container+"."+a.host("blob")], a.setting(settings, sasKey))
	switch {
	case kind == "custom":
		return credential{}, sqlerr.NotImplemented("the value Custom of %s", authTypeKey)
	case sas != "" && allows("sas"): // first, since a catalog hands it out for one table
		return credential{sas: sas, source: sasKey + " or the catalog"}, nil
	case key != "" && allows("sharedkey"):
		return credential{key: key, source: accountKey}, nil
	case a.setting(settings, clientKey+"id") != "" && allows("oauth"):
		return a.clientCredential(settings)
	}
	if ambient := a.ambientCredential(); ambient.source != "" {
		return ambient, nil
	}

	if _, isLookalike := a.containerURL(settings); isLookalike { // which must not see a token for Azure
		return credential{}, nil
	}
	tokens, err := chain()
	if err == nil {
		const scope = "https://storage.azure.com/.default"
		_, err = tokens.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
	}
	if err != nil {
		return credential{}, nil
	}
	return credential{tokens: tokens, source: "Azure's default chain"}, nil
}

// ambientCredential returns the environment's key or signature, unless that is for another account.
func (a address) ambientCredential() credential {
	if connection := os.Getenv(connectionSetting); connection != "" {
		if cmp.Or(connectionField("AccountName"), ambientAccount()) == a.account {
			return credential{connection: connection, source: connectionSetting}
		}
	}
	key := cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT_KEY"), os.Getenv("AZURE_STORAGE_KEY"))
	sas := os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	switch {
	case key != "" && cmp.Or(ambientAccount(), a.account) == a.account:
		return credential{key: key, source: "the environment"}
	case sas != "" && ambientAccount() == a.account: // unlike a key, it is sent as it is
		return credential{sas: sas, source: "the environment"}
	default:
		return credential{}
	}
}

// clientCredential returns that of a service principal or, without a secret, of a managed identity.
func (a address) clientCredential(settings store.Settings) (_ credential, err error) {
	c := credential{source: clientKey + "id"}
	id, password := a.setting(settings, clientKey+"id"), a.setting(settings, clientKey+"secret")
	if password == "" {
		options := &azidentity.ManagedIdentityCredentialOptions{ID: azidentity.ClientID(id)}
		c.tokens, err = azidentity.NewManagedIdentityCredential(options)
		return c, err
	}

	invalid := sqlerr.New("INVALID_CONF_VALUE.REQUIREMENT",
		"`%sendpoint` must be like https://login.microsoftonline.com/TENANT/oauth2/token.", clientKey)
	endpoint, err := url.Parse(a.setting(settings, clientKey+"endpoint"))
	if err != nil {
		return c, invalid
	}
	tenant, _, _ := strings.Cut(strings.TrimPrefix(endpoint.Path, "/"), "/")
	options := new(azidentity.ClientSecretCredentialOptions)
	options.Cloud.ActiveDirectoryAuthorityHost = "https://" + endpoint.Host
	c.tokens, err = azidentity.NewClientSecretCredential(tenant, id, password, options)
	if err != nil {
		return c, invalid
	}
	return c, nil
}

// advice is what to tell a user who is denied.
func (c credential) advice() string {
	if c.source == "" {
		return "The request had no credentials. " +
			"Run `az login`, set " + connectionSetting + ", or SET " + accountKey + "."
	}
	return "Check the credentials, which came from " + c.source + ", and their rights."
}

// open returns the client of a container.
func (c credential) open(a address, containerURL string) (*container.Client, error) {
	options := new(container.ClientOptions)
	options.Transport = &http.Client{Transport: fetch.Transport()}
	options.Retry.MaxRetries = -1
	switch {
	case c.connection != "":
		return container.NewClientFromConnectionString(c.connection, a.container, options)
	case c.tokens != nil:
		return container.NewClient(containerURL, c.tokens, options)
	case c.sas != "":
		return container.NewClientWithNoCredential(containerURL+"?"+strings.TrimPrefix(c.sas, "?"), options)
	case c.key == "":
		return container.NewClientWithNoCredential(containerURL, options)
	}
	key, err := container.NewSharedKeyCredential(a.account, c.key)
	if err != nil {
		return nil, err
	}
	return container.NewClientWithSharedKeyCredential(containerURL, key, options)
}
