package wire

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

// ProtocolVersion is the version of Jupyter's messaging protocol that we speak.
const ProtocolVersion = "5.5"

// rememberedSignatures is how far back a replayed message is recognised.
const rememberedSignatures = 1 << 16

var (
	delimiter   = []byte("<IDS|MSG>")
	emptyObject = []byte("{}")
	schemes     = map[string]func() hash.Hash{
		"hmac-sha256": sha256.New, "hmac-sha384": sha512.New384, "hmac-sha512": sha512.New,
	}
)

// Request is a message from a client, with its signature verified.
type Request struct {
	Type              string
	Content, Metadata json.RawMessage
	Session           string    // of the client that sent it
	Sent              time.Time // by the client's clock; zero if it does not say
	Arrived           time.Time

	identity string   // of the connection that it came over
	route    [][]byte // any further routing frames
	header   []byte   // echoed untouched as the parent of our answers
}

// frames are the parts of one ZeroMQ message.
type frames [][]byte

func (f frames) size() int {
	n := 0
	for _, frame := range f {
		n += len(frame)
	}
	return n
}

// codec signs what we send and verifies what we receive.
type codec struct {
	hash    func() hash.Hash
	key     []byte
	session string

	mu           sync.Mutex
	seen, before map[string]bool // two generations of signatures
}

func newCodec(scheme, key string) *codec {
	return &codec{hash: schemes[scheme], key: []byte(key), session: uuid.NewString(), seen: map[string]bool{}}
}

func (c *codec) sign(parts frames) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *codec) isReplay(signature string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen[signature] || c.before[signature] {
		return true
	}
	if len(c.seen) == rememberedSignatures {
		c.before = c.seen
		c.seen = map[string]bool{}
	}
	c.seen[signature] = true
	return false
}

func (c *codec) decode(message frames) (*Request, error) {
	at := slices.IndexFunc(message, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
	if at < 0 || len(message) < at+6 {
		return nil, errors.New("frames are missing")
	}

	signature := message[at+1]
	parts := message[at+2 : at+6]
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(parts)) {
			return nil, errors.New("the signature is wrong")
		}
		if c.isReplay(string(signature)) {
			return nil, errors.New("it is a replay")
		}
	}

	var header struct {
		Type    string `json:"msg_type"`
		Session any    `json:"session"`
		Date    any    `json:"date"`
	}
	if err := json.Unmarshal(parts[0], &header); err != nil {
		return nil, err
	}

	request := &Request{Type: header.Type, Content: parts[3], Metadata: parts[2], route: message[:at], header: parts[0]}
	// A request can be served without either of these.
	request.Session, _ = header.Session.(string)
	date, _ := header.Date.(string)
	request.Sent, _ = time.Parse(time.RFC3339, date)
	return request, nil
}

// encode builds a message in answer to parent, which may be nil.
func (c *codec) encode(route frames, parent *Request, msgType string, content any) (frames, error) {
	header, err := json.Marshal(map[string]string{
		"msg_id": uuid.NewString(), "session": c.session, "username": "matchbook",
		"date": time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), "msg_type": msgType, "version": ProtocolVersion,
	})
	if err != nil {
		return nil, err
	}

	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(content); err != nil {
		return nil, err
	}

	parts := frames{header, emptyObject, emptyObject, body.Bytes()}
	if parent != nil {
		parts[1] = parent.header
	}
	return slices.Concat(route, frames{delimiter, c.sign(parts)}, parts), nil
}
