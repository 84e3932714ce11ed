// Package relay stands between Terraform and a running provider, and answers for its schema.
//
// Every run of the tool asks for the schemas of all resource types, and with the kubernetes provider that costs
// as much as the rest of the run. The relay asks once, and passes on only the types that a build can mention.
// Every other call goes through unread.
package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protowire"
)

// Relay serves one provider process.
type Relay struct {
	server   *grpc.Server
	provider *grpc.ClientConn
	folder   *os.File

	mu     sync.Mutex
	schema []byte
	wanted func(resourceType string) bool
}

// maxSocketPath is the longest path of a socket on every system.
const maxSocketPath = 103

// Start listens at socket, which must lie in the same folder as the provider's.
func Start(socket, providerSocket string) (*Relay, error) {
	folder, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return nil, err
	}
	short := func(path string) string {
		if len(path) <= maxSocketPath {
			return path
		}
		return fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path))
	}
	target := short(providerSocket)
	if _, err := os.Stat(target); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	listener, err := net.Listen("unix", short(socket))
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	r := &Relay{folder: folder}
	r.provider, err = grpc.NewClient("passthrough:///provider",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", target)
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(verbatim{}), grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, errors.Join(err, listener.Close(), folder.Close())
	}
	r.server = grpc.NewServer(grpc.ForceServerCodec(verbatim{}), grpc.UnknownServiceHandler(r.serve), grpc.MaxRecvMsgSize(math.MaxInt32))
	go func() { _ = r.server.Serve(listener) }() // it ends with Close
	return r, nil
}

// Want says which resource and data source types the next runs get to know.
func (r *Relay) Want(wanted func(resourceType string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wanted = wanted
}

// Close ends every call.
func (r *Relay) Close() {
	r.server.Stop()
	_ = r.provider.Close()
	_ = r.folder.Close()
}

func (r *Relay) serve(_ any, tool grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(tool)
	if strings.HasSuffix(method, ".Provider/GetSchema") || strings.HasSuffix(method, ".Provider/GetProviderSchema") {
		return r.serveSchema(method, tool)
	}
	ctx, cancel := context.WithCancel(tool.Context())
	defer cancel()
	provider, err := r.provider.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err != nil {
		return err
	}
	go func() {
		if forward(tool, provider) == nil {
			_ = provider.CloseSend() // a failure shows in the answers
		}
	}()
	return forward(provider, tool)
}

type stream interface {
	SendMsg(any) error
	RecvMsg(any) error
}

func forward(from, to stream) error {
	for {
		var message []byte
		if err := from.RecvMsg(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := to.SendMsg(&message); err != nil {
			return err
		}
	}
}

func (r *Relay) serveSchema(method string, tool grpc.ServerStream) error {
	var request []byte
	if err := tool.RecvMsg(&request); err != nil {
		return err
	}
	if err := r.fetch(tool.Context(), method, request); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return tool.SendMsg(new(trim(r.schema, r.wanted)))
}

// Prefetch asks for the schema ahead of the tool, in the provider's version of the protocol.
func (r *Relay) Prefetch(ctx context.Context, protocol int) error {
	if protocol == 5 {
		return r.fetch(ctx, "/tfplugin5.Provider/GetSchema", nil)
	}
	return r.fetch(ctx, "/tfplugin6.Provider/GetProviderSchema", nil)
}

func (r *Relay) fetch(ctx context.Context, method string, request []byte) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.schema == nil {
		if err = r.provider.Invoke(ctx, method, &request, &r.schema); err != nil {
			r.schema = nil
		}
	}
	return err
}

// The fields of the schema's answer that map type names to schemas, in protocols 5 and 6.
const resourceSchemas, dataSourceSchemas = 2, 3

// trim leaves out the types that are not wanted. What it cannot read, it keeps.
func trim(schema []byte, wanted func(string) bool) []byte {
	var kept []byte
	for len(schema) > 0 {
		field, kind, length := protowire.ConsumeField(schema)
		if length < 0 {
			return append(kept, schema...)
		}
		name := ""
		if kind == protowire.BytesType && (field == resourceSchemas || field == dataSourceSchemas) {
			entry, _ := protowire.ConsumeBytes(schema[protowire.SizeTag(field):])
			if key, keyKind, n := protowire.ConsumeTag(entry); key == 1 && keyKind == protowire.BytesType {
				name, _ = protowire.ConsumeString(entry[n:])
			}
		}
		if name == "" || wanted == nil || wanted(name) {
			kept = append(kept, schema[:length]...)
		}
		schema = schema[length:]
	}
	return kept
}

// verbatim is the codec of messages that stay encoded.
type verbatim struct{}

func (verbatim) Name() string                  { return "proto" }
func (verbatim) Marshal(m any) ([]byte, error) { return *m.(*[]byte), nil }

func (verbatim) Unmarshal(data []byte, m any) error {
	*m.(*[]byte) = append([]byte{}, data...)
	return nil
}
