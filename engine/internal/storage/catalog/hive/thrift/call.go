package thrift

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	dialTimeout = 5 * time.Second
	callTimeout = 10 * time.Minute // as Hive's own client has it
	// longestText bounds what a server that speaks another protocol can make us allocate.
	longestText = 64 << 20
)

// ErrUnknownMethod says that a server is too old or too new for a call.
var ErrUnknownMethod = errors.New("it lacks a method")

// undeclared is the field of a result for an exception that its method does not declare.
const undeclared = -1

// Server is one address of a service.
type Server struct {
	Address  string // host and port
	IsFramed bool
}

// Call makes one call, on a connection of its own. The result has the answer as field 0, or else an exception.
func (s Server) Call(ctx context.Context, method string, arguments Record) (result Record, _ error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", s.Address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	config := &thrift.TConfiguration{MaxMessageSize: longestText, MaxFrameSize: longestText}
	config.TBinaryStrictRead = new(true)
	var transport thrift.TTransport = thrift.NewStreamTransportRW(conn)
	if s.IsFramed {
		transport = thrift.NewTFramedTransportConf(transport, config)
	}
	protocol := thrift.NewTBinaryProtocolConf(transport, config)
	result = Record{}
	_, err = thrift.NewTStandardClient(protocol, protocol).Call(ctx, method, arguments, result)
	failure, isRefused := errors.AsType[thrift.TApplicationException](err)
	switch {
	case !isRefused:
		return result, err
	case failure.TypeId() == thrift.UNKNOWN_METHOD:
		return nil, ErrUnknownMethod
	default:
		return Record{undeclared: Record{1: failure.Error()}}, nil
	}
}
