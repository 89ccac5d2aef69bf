package azure

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// address is what an authority such as CONTAINER@ACCOUNT.dfs.core.windows.net names.
type address struct{ container, account, domain string }

// domains are those of Azure's clouds, and of OneLake. No credentials go to another, unless a setting names it.
var domains = []string{"core.windows.net", "core.chinacloudapi.cn", "core.usgovcloudapi.net", "fabric.microsoft.com"}

// parseAddress takes the account from the environment if the authority has only a container.
func parseAddress(authority string) (address, error) {
	container, host, _ := strings.Cut(authority, "@")
	account, service, _ := strings.Cut(strings.ToLower(host), ".")
	_, domain, _ := strings.Cut(service, ".")
	a := address{container, cmp.Or(account, ambientAccount()), cmp.Or(domain, domains[0])}
	if a.account == "" || strings.Contains(container, ".") || !slices.Contains(domains, a.domain) {
		return a, sqlerr.New("INVALID_PATH", "%s does not name a container and its account in Azure.", authority).
			WithHint("Write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH, " +
				"or az://CONTAINER/PATH with AZURE_STORAGE_ACCOUNT_NAME set.")
	}
	return a, nil
}

func ambientAccount() string {
	return cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT_NAME"), os.Getenv("AZURE_STORAGE_ACCOUNT"),
		connectionField("AccountName"))
}

const connectionSetting = "AZURE_STORAGE_CONNECTION_STRING"

// connectionField returns one of those in the environment's connection string.
func connectionField(name string) string {
	for field := range strings.SplitSeq(os.Getenv(connectionSetting), ";") {
		if value, ok := strings.CutPrefix(field, name+"="); ok {
			return value
		}
	}
	return ""
}

func (a address) host(service string) string { return a.account + "." + service + "." + a.domain }

// setting returns the value of a key for this account, or else for all, as Hadoop finds it.
func (a address) setting(settings store.Settings, key string) string {
	return settings.First(key+"."+a.host("dfs"), key+"."+a.host("blob"), key+"."+a.account, key)
}

// containerURL returns where the container is served, and whether that is not Azure itself.
// The Blob service has the files of an account with a hierarchical namespace too.
func (a address) containerURL(settings store.Settings) (_ string, isLookalike bool) {
	endpoint := strings.TrimSuffix(a.setting(settings, "fs.azure.abfs.endpoint"), "/")
	if endpoint == "" {
		return "https://" + a.host("blob") + "/" + a.container, false
	}
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	// An emulator has the account in its path.
	return strings.TrimSuffix(endpoint, "/"+a.account) + "/" + a.account + "/" + a.container, true
}
