package client

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"matchbook/engine/sqlerr"
)

const (
	defaultPort   = "15002"
	tokenVariable = "SPARK_CONNECT_AUTHENTICATE_TOKEN"
)

// Address is a server, and how to present oneself to it. It prints as its host and port alone.
type Address struct {
	endpoint                 string
	useTLS                   bool
	token                    string
	user, session, userAgent string
	headers                  map[string]string
}

func (a Address) String() string { return a.endpoint }

// Equal reports whether a and b ask for the same session, in the same way.
func (a Address) Equal(b Address) bool {
	return a.endpoint == b.endpoint && a.useTLS == b.useTLS && a.token == b.token &&
		a.user == b.user && a.session == b.session && a.userAgent == b.userAgent && maps.Equal(a.headers, b.headers)
}

// What gRPC allows in a header.
var (
	headerName  = regexp.MustCompile(`^[0-9a-z_.-]+$`)
	headerValue = regexp.MustCompile(`^[ -~]*$`)
)

// ParseAddress reads sc://HOST[:PORT][/;KEY=VALUE]..., and takes from the environment what that leaves out.
// Its errors quote no part of the text, since a mistake can put a token anywhere.
func ParseAddress(text string) (Address, error) {
	parts := strings.Split(strings.TrimSpace(text), ";")
	server, err := url.Parse(strings.TrimSpace(parts[0]))
	if err != nil || server.Scheme != "sc" || server.Hostname() == "" {
		return Address{}, badAddress("An address is sc:// and a host, with a port if it is not " + defaultPort + ".")
	}
	if server.User != nil || strings.Trim(server.Path, "/") != "" || server.RawQuery != "" || server.Fragment != "" {
		return Address{}, badAddress("An address has no user, path or query: each parameter follows a semicolon.")
	}
	port := cmp.Or(server.Port(), defaultPort)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return Address{}, badAddress("A port is at most 65535.")
	}

	a := Address{
		endpoint:  net.JoinHostPort(strings.ToLower(server.Hostname()), port),
		token:     strings.TrimSpace(os.Getenv(tokenVariable)),
		user:      cmp.Or(os.Getenv("SPARK_USER"), os.Getenv("USER")),
		userAgent: cmp.Or(os.Getenv("SPARK_CONNECT_USER_AGENT"), "matchbook"),
		headers:   map[string]string{},
	}
	for _, parameter := range parts[1:] {
		if err := a.set(strings.TrimSpace(parameter)); err != nil {
			return Address{}, err
		}
	}
	if !headerValue.MatchString(a.token) {
		return Address{}, badAddress("A token is printable ASCII.")
	}

	// As in PySpark, a token for another machine turns TLS on.
	hasCredentials := a.token != "" || a.headers["authorization"] != ""
	if hasCredentials && !isLoopback(server.Hostname()) {
		if slices.ContainsFunc(parts[1:], declinesTLS) {
			return Address{}, sqlerr.New("INVALID_CONNECT_URL", "A token goes only over TLS, or to this machine.").
				WithHint("Leave out use_ssl=false, or give no token, either in the address or in %s.", tokenVariable)
		}
		a.useTLS = true
	}
	return a, nil
}

func (a *Address) set(parameter string) error {
	if parameter == "" {
		return nil
	}
	key, escaped, ok := strings.Cut(parameter, "=")
	value, err := url.PathUnescape(escaped)
	if !ok || err != nil {
		return badAddress("A parameter is KEY=VALUE, with %25 for a percent sign and %3B for a semicolon.")
	}

	key = strings.ToLower(key)
	switch key {
	case "use_ssl":
		a.useTLS = strings.EqualFold(value, "true")
		if !a.useTLS && !strings.EqualFold(value, "false") {
			return badAddress("use_ssl is true or false.")
		}
	case "token":
		a.token = value
	case "user_id":
		a.user = value
	case "user_agent":
		a.userAgent = value
	case "session_id":
		id, err := uuid.Parse(value)
		if err != nil {
			return badAddress("session_id is a UUID.")
		}
		a.session = id.String()
	default:
		if !headerName.MatchString(key) || !headerValue.MatchString(value) {
			return badAddress(
				"A header has a name of letters, digits, dots, dashes and underscores, and a value of printable ASCII.")
		}
		a.headers[key] = value
	}
	return nil
}

func declinesTLS(parameter string) bool {
	return strings.EqualFold(strings.TrimSpace(parameter), "use_ssl=false")
}

// isLoopback goes by the spelling alone, because what another name resolves to can change.
func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func badAddress(problem string) error {
	return sqlerr.New("INVALID_CONNECT_URL", "%s", problem).
		WithHint("Write sc://HOST:PORT, or sc://HOST:PORT/;KEY=VALUE;KEY=VALUE.")
}

// conceal takes the credentials out of what a server or a proxy says, which may quote the request.
func (a Address) conceal(text string) string {
	_, credential, _ := strings.Cut(a.headers["authorization"], " ")
	for _, secret := range []string{a.token, a.headers["authorization"], credential} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
