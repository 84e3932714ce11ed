package relay

import (
	"bytes"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
)

func field(number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}

func entry(number protowire.Number, name string) []byte { return field(number, field(1, []byte(name))) }

func TestRelay(t *testing.T) {
	t.Chdir(t.TempDir()) // for short paths
	own, pod, secret, function := field(1, []byte("own")), entry(resourceSchemas, "pod"), entry(dataSourceSchemas, "secret"), entry(7, "decode")
	var asked atomic.Int32
	provider := grpc.NewServer(grpc.ForceServerCodec(verbatim{}), grpc.UnknownServiceHandler(func(_ any, s grpc.ServerStream) error {
		switch method, _ := grpc.MethodFromServerStream(s); {
		case strings.HasSuffix(method, "Schema"):
			asked.Add(1)
			return s.SendMsg(new(slices.Concat(own, pod, secret, function)))
		case strings.HasSuffix(method, "Echo"):
			return forward(s, s)
		}
		return status.Error(codes.Unimplemented, "no such call")
	}))
	listener, err := net.Listen("unix", "provider")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = provider.Serve(listener) }()
	defer provider.Stop()
	r, err := Start("relay", "provider")
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	tool, err := grpc.NewClient("unix:relay", grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.ForceCodec(verbatim{})))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tool.Close() }()
	call := func(method string) (answer []byte, err error) {
		err = tool.Invoke(t.Context(), "/tfplugin6.Provider/"+method, new([]byte("hello")), &answer)
		return answer, err
	}

	for name, want := range map[string][]byte{"pod": pod, "secret": secret} {
		r.Want(func(resourceType string) bool { return resourceType == name })
		if got, err := call("GetProviderSchema"); err != nil || !bytes.Equal(got, slices.Concat(own, want, function)) {
			t.Errorf("the schema for %s: %q, %v", name, got, err)
		}
	}
	if asked.Load() != 1 {
		t.Errorf("the provider was asked %d times", asked.Load())
	}
	if got, err := call("Echo"); err != nil || string(got) != "hello" {
		t.Errorf("a call: %q, %v", got, err)
	}
	if _, err := call("Other"); status.Code(err) != codes.Unimplemented {
		t.Errorf("an error: %v", err)
	}
}
