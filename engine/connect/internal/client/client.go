// Package client speaks Spark Connect: it holds one session on a server, and sees each call through
// dropped connections. Its errors are *sqlerr.Error values.
package client

import (
	"context"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/sqlerr"
)

const (
	// dialTimeout bounds the making of one connection.
	dialTimeout = 4 * time.Second
	// greetingTimeout bounds the first answer, for which a server that has just started loads much code.
	greetingTimeout = time.Minute
	// cleanupTimeout bounds a call that only tidies up, or adds detail to an error.
	cleanupTimeout = 2 * time.Second
)

// Client is a session on a server. It is safe for concurrent use.
type Client struct {
	Address Address
	Version string // Spark's, such as 4.1.2

	conn    *grpc.ClientConn
	session string
	user    *pb.User
	// observed is the server's own id for the session. One that has lost the session answers with another.
	observed    *string
	lost        atomic.Bool
	retryLimits retryLimits

	releasing sync.WaitGroup
}

// Dial opens a session, or joins the one that the address names. It does not wait for a server to come up.
func Dial(ctx context.Context, address Address) (*Client, error) {
	security, err := securityFor(address)
	if err != nil {
		return nil, err
	}
	conn, err := grpc.NewClient("passthrough:///"+address.endpoint,
		grpc.WithTransportCredentials(security),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: time.Minute, Timeout: 20 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			MinConnectTimeout: dialTimeout,
			Backoff:           backoff.Config{BaseDelay: firstPause, Multiplier: 2, MaxDelay: longestPause},
		}))
	if err != nil {
		return nil, badAddress("The host's name cannot be used.")
	}

	c := &Client{Address: address, conn: conn, session: address.session, user: &pb.User{Id: address.user}}
	if c.session == "" {
		c.session = uuid.NewString()
	}

	ctx, stop := context.WithTimeout(ctx, greetingTimeout)
	defer stop()
	greeting, err := c.analyze(ctx, &pb.AnalyzeRequest{Version: &pb.Empty{}})
	if err != nil {
		conn.Close()
		return nil, err
	}

	if greeting.ServerSession != "" {
		c.observed = &greeting.ServerSession
	}
	c.Version = greeting.GetVersion().GetText()
	c.retryLimits = defaultRetryLimits
	return c, nil
}

// rootsVariable names a file of the certificates to trust in place of the system's, as it does for PySpark.
const rootsVariable = "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"

func securityFor(address Address) (credentials.TransportCredentials, error) {
	roots := os.Getenv(rootsVariable)
	switch {
	case !address.useTLS:
		return insecure.NewCredentials(), nil
	case roots == "":
		return credentials.NewTLS(nil), nil
	}
	security, err := credentials.NewClientTLSFromFile(roots, "")
	if err != nil {
		return nil, sqlerr.New(failedClass, "The certificates that %s names cannot be read: %v.", rootsVariable, err)
	}
	return security, nil
}

// Lost reports whether the server has been found not to have the session any more.
func (c *Client) Lost() bool { return c.lost.Load() }

// Check returns an error unless the server answers, and still has the session.
func (c *Client) Check(ctx context.Context) error {
	_, err := c.analyze(ctx, &pb.AnalyzeRequest{Version: &pb.Empty{}})
	return err
}

// Close releases the session. A server that cannot be told lets it expire.
func (c *Client) Close() { c.HandOver(nil) }

// HandOver is Close, except that the session stays if the next client has joined it.
func (c *Client) HandOver(next *Client) {
	c.releasing.Wait()
	if next == nil || next.session != c.session || next.user.Id != c.user.Id {
		c.tell("ReleaseSession", &pb.ReleaseSessionRequest{
			Session: c.session, User: c.user, Client: c.Address.userAgent, AllowReconnect: c.Address.session != "",
		}, &pb.Empty{})
	}
	c.conn.Close()
}

// Schema returns the type of a relation's rows, without computing them.
func (c *Client) Schema(ctx context.Context, relation *pb.Relation) (*pb.DataType, error) {
	question := &pb.AnalyzeRequest_Subject{Plan: &pb.Plan{Root: relation}}
	response, err := c.analyze(ctx, &pb.AnalyzeRequest{Schema: question})
	return response.GetSchema().GetType(), err
}

func (c *Client) analyze(ctx context.Context, request *pb.AnalyzeRequest) (*pb.AnalyzeResponse, error) {
	request.Session = c.session
	request.User = c.user
	request.Client = c.Address.userAgent
	request.ObservedSession = c.observed
	response := &pb.AnalyzeResponse{}
	return response, c.ask(ctx, "AnalyzePlan", request, response, sqlOf(request.GetSchema().GetPlan()))
}

// Settings returns the values of those keys that are set or have a default.
func (c *Client) Settings(ctx context.Context, keys ...string) (map[string]string, error) {
	response, err := c.configure(ctx, &pb.ConfigRequest_Operation{Get: &pb.ConfigRequest_Keys{Keys: keys}})
	values := map[string]string{}
	for _, setting := range response.Settings {
		if setting.Value != nil {
			values[setting.Key] = *setting.Value
		}
	}
	return values, err
}

// Set changes one of the session's settings.
func (c *Client) Set(ctx context.Context, key, value string) error {
	pairs := &pb.ConfigRequest_Pairs{Settings: []*pb.Setting{{Key: key, Value: &value}}}
	_, err := c.configure(ctx, &pb.ConfigRequest_Operation{Set: pairs})
	return err
}

// Unset returns one of the session's settings to its default.
func (c *Client) Unset(ctx context.Context, key string) error {
	_, err := c.configure(ctx, &pb.ConfigRequest_Operation{Unset: &pb.ConfigRequest_Keys{Keys: []string{key}}})
	return err
}

func (c *Client) configure(ctx context.Context, operation *pb.ConfigRequest_Operation) (*pb.ConfigResponse, error) {
	request := &pb.ConfigRequest{
		Session:         c.session,
		User:            c.user,
		Client:          c.Address.userAgent,
		ObservedSession: c.observed,
		Operation:       operation,
	}
	response := &pb.ConfigResponse{}
	return response, c.ask(ctx, "Config", request, response, "")
}

// sessionResponse is a response that says which session it came from.
type sessionResponse interface{ GetServerSession() string }

// ask makes a call that does no harm if it arrives twice. Errors are placed in sql.
func (c *Client) ask(ctx context.Context, method string, request any, response sessionResponse, sql string) error {
	return c.withRetries(ctx, sql, func(*retrier) error {
		if err := c.conn.Invoke(c.withHeaders(ctx), path(method), request, response); err != nil {
			return err
		}
		return c.checkSession(response)
	})
}

// tell makes a call whose failure changes nothing for the user, even after an interrupt.
func (c *Client) tell(method string, request, response any) {
	ctx, stop := context.WithTimeout(context.Background(), cleanupTimeout)
	defer stop()
	_ = c.conn.Invoke(c.withHeaders(ctx), path(method), request, response)
}

func path(method string) string { return "/" + pb.Service + "/" + method }

func (c *Client) withHeaders(ctx context.Context) context.Context {
	headers := metadata.New(c.Address.headers)
	if c.Address.token != "" {
		headers.Set("authorization", "Bearer "+c.Address.token)
	}
	return metadata.NewOutgoingContext(ctx, headers)
}

func (c *Client) checkSession(response sessionResponse) error {
	if c.observed != nil && response.GetServerSession() != "" && response.GetServerSession() != *c.observed {
		return c.lose()
	}
	return nil
}

// lose makes every later call fail: the server would start an empty session under the old id.
func (c *Client) lose() *sqlerr.Error {
	c.lost.Store(true)
	return sqlerr.New("INVALID_HANDLE.SESSION_CHANGED",
		"Spark at %s no longer has this session: the server has restarted, or the session has expired or been closed.",
		c.Address).
		WithHint("Its temporary views, settings and results are gone. " +
			"Run %%connect with the address to start a new one, or %%connect local.")
}
