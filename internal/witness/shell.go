package witness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/httpstream"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"
)

// shell is a container with a shell, in which the workload's file system lies at root.
type shell struct {
	pod       *corev1.Pod
	container string
	root      string
}

// maxOutput is room for the listing of a few hundred thousand files.
const maxOutput = 64 << 20

type boundedBuffer struct{ bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.Len()+len(p) > maxOutput {
		return 0, fmt.Errorf("more output than the limit of %d MiB", maxOutput>>20)
	}
	return b.Buffer.Write(p)
}

// output is what a command printed.
type output struct{ stdout, stderr string }

func (w *Witness) exec(ctx context.Context, pod *corev1.Pod, container string, command ...string) (output, error) {
	url := w.Cluster.Client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Container: container, Command: command, Stdout: true, Stderr: true}, scheme.ParameterCodec).URL()
	spdy, err := remotecommand.NewSPDYExecutor(w.Cluster.REST, "POST", url)
	if err != nil {
		return output{}, err
	}
	socket, err := remotecommand.NewWebSocketExecutor(w.Cluster.REST, "GET", url.String())
	if err != nil {
		return output{}, err
	}
	executor, err := remotecommand.NewFallbackExecutor(spdy, socket, httpstream.IsUpgradeFailure)
	if err != nil {
		return output{}, err
	}
	var stdout, stderr boundedBuffer
	err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: struct{ writer }{&stdout}, Stderr: struct{ writer }{&stderr}})
	if ctx.Err() != nil {
		return output{}, context.Cause(ctx) // the buffers may still be written to
	}
	return output{stdout.String(), stderr.String()}, err
}

// writer hides a buffer's ReadFrom, which would get round its bound.
type writer interface{ Write([]byte) (int, error) }

// Exec runs a command in the workload. With no name, the container is the first that mounts a claim.
func (w *Witness) Exec(ctx context.Context, container string, command []string) (text string, exit int, err error) {
	s, err := w.settle(ctx, false, nil)
	if err != nil {
		return "", 0, err
	}
	containers := s.containers()
	i := slices.IndexFunc(containers, func(c running) bool { return c.Name == container || (container == "" && c.mountsClaim()) })
	if i < 0 && container == "" && len(containers) > 0 {
		i = 0
	}
	if i < 0 {
		return "", 0, fmt.Errorf("the workload has no running container %q", container)
	}
	out, err := w.exec(ctx, containers[i].pod, containers[i].Name, command...)
	if failure, ok := errors.AsType[exec.CodeExitError](err); ok {
		exit, err = failure.Code, nil
	}
	return out.stdout + out.stderr, exit, err
}

func (c running) mountsClaim() bool {
	for _, m := range c.Mounts {
		if m.Claim != "" {
			return true
		}
	}
	return false
}

func (c running) status() corev1.ContainerStatus {
	all := statuses(c.pod)
	if i := slices.IndexFunc(all, func(s corev1.ContainerStatus) bool { return s.Name == c.Name }); i >= 0 {
		return all[i]
	}
	return corev1.ContainerStatus{}
}
