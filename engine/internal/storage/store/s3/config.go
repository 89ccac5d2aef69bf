package s3

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

// The keys of Hadoop's S3A connector.
const (
	prefix          = "fs.s3a."
	accessKey       = prefix + "access.key"
	secretKey       = prefix + "secret.key"
	sessionTokenKey = prefix + "session.token"
	providerKey     = prefix + "aws.credentials.provider"
	roleKey         = prefix + "assumed.role.arn"
	endpointKey     = prefix + "endpoint"
	regionKey       = prefix + "endpoint.region"
)

// lacking begin the keys that bear on who reads what, or on what is written, and that we do not act on.
var lacking = []string{
	prefix + "proxy.", prefix + "assumed.role.policy", prefix + "assumed.role.sts.", prefix + "accesspoint.",
	prefix + "custom.signers", prefix + "delegation.token.binding", prefix + "encryption.context",
	prefix + "security.credential.provider.path",
}

// forBucket returns settings in which each fs.s3a.bucket.NAME.KEY of one bucket has taken the place of fs.s3a.KEY.
func forBucket(name string, settings store.Settings) store.Settings {
	own := store.Settings{}
	maps.Copy(own, settings)
	for key, value := range settings {
		if rest, ok := strings.CutPrefix(key, prefix+"bucket."+name+"."); ok {
			own[prefix+rest] = value
		}
	}
	return own
}

// Config returns the region and the chain of credentials that some settings and the environment give.
// It asks no server.
func Config(ctx context.Context, settings store.Settings) (aws.Config, error) {
	if err := settings.RefuseAny(lacking...); err != nil {
		return aws.Config{}, err
	}
	if (settings[accessKey] == "") != (settings[secretKey] == "") {
		return aws.Config{}, sqlerr.New("INVALID_CONF_VALUE.REQUIREMENT",
			"%s and %s go together.", accessKey, secretKey)
	}
	options := []func(*config.LoadOptions) error{
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(fetch.Tune)),
		config.WithLogger(logging.Nop{}),
		config.WithRegion(settings[regionKey]),
		config.WithDefaultRegion("us-east-1"),
		config.WithDefaultsMode(aws.DefaultsModeLegacy), // since auto asks the machine's metadata service
	}
	if settings[accessKey] != "" {
		keys := credentials.NewStaticCredentialsProvider(
			settings[accessKey], settings[secretKey], settings[sessionTokenKey])
		options = append(options, config.WithCredentialsProvider(keys))
	}
	c, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return c, sqlerr.New(store.ErrDenied.Class, "The AWS configuration cannot be read: %v.", err)
	}

	if role := settings[roleKey]; role != "" {
		assumed := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(c), role, func(o *stscreds.AssumeRoleOptions) {
			o.RoleSessionName = cmp.Or(settings[prefix+"assumed.role.session.name"], "matchbook")
			o.ExternalID = optional(settings[prefix+"assumed.role.external.id"])
		})
		c.Credentials = aws.NewCredentialsCache(assumed)
	}
	return c, nil
}

// machineTimeout is how long a machine that has no metadata service keeps a public bucket waiting.
const machineTimeout = 2 * time.Second

const howToSignIn = "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or SET " +
	accessKey + " and " + secretKey + "."

// chooseCredentials returns those of a chain, or none if it has none, which suits a public bucket.
// It also returns what to tell a user who is denied.
func chooseCredentials(
	ctx context.Context, chain aws.CredentialsProvider, settings store.Settings, isLookalike bool,
) (_ aws.CredentialsProvider, advice string) {
	const unsigned = "The request was not signed, "
	if strings.HasSuffix(settings[providerKey], "AnonymousAWSCredentialsProvider") && settings[accessKey] == "" {
		return aws.AnonymousCredentials{}, unsigned + "as " + providerKey + " asks."
	}
	isMachines := aws.IsCredentialsProvider(chain, (*ec2rolecreds.Provider)(nil)) // the end of the chain
	if isMachines && isLookalike {                                                // to which an EC2 role means nothing
		return aws.AnonymousCredentials{}, unsigned + "since no credentials were found. " + howToSignIn
	}
	if isMachines {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, machineTimeout)
		defer cancel()
	}

	found, err := chain.Retrieve(ctx)
	switch {
	case err == nil:
		return chain, "Check the credentials, which came from " + describe(found.Source) + ", and their rights."
	case isMachines:
		return aws.AnonymousCredentials{}, unsigned + "since no credentials were found. " + howToSignIn
	default: // The error is left out, since it may quote what a credential process has printed.
		return aws.AnonymousCredentials{}, unsigned + "since the profile or the role gave no credentials. " +
			"They may have expired. `aws sts get-caller-identity` says why."
	}
}

func describe(source string) string {
	switch source {
	case credentials.StaticCredentialsName:
		return accessKey + " or the catalog"
	case config.CredentialsSourceName:
		return "the environment"
	default:
		return source
	}
}

// endpointIn returns the address in the settings, which may lack its scheme, or "".
func endpointIn(settings store.Settings) (string, error) {
	endpoint := settings[endpointKey]
	isSecure, err := settings.Flag(prefix+"connection.ssl.enabled", true)
	switch {
	case err != nil || endpoint == "" || endpoint == "s3.amazonaws.com": // Hadoop's default, for all regions
		return "", err
	case strings.Contains(endpoint, "://"):
		return endpoint, nil
	case isSecure:
		return "https://" + endpoint, nil
	default:
		return "http://" + endpoint, nil
	}
}

// isAmazons reports whether an endpoint is one of AWS, as the default one is.
func isAmazons(endpoint string) bool {
	address, err := url.Parse(endpoint)
	if endpoint == "" || err != nil {
		return err == nil
	}
	return strings.HasSuffix(strings.TrimSuffix(address.Hostname(), ".cn"), ".amazonaws.com")
}

// optional returns a parameter of a request, which is left out if it is empty.
func optional(value string) *string {
	if value == "" {
		return nil
	}
	return &value
}
