package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// kindLabel is on every node container, and holds its cluster's name.
const kindLabel = "io.x-k8s.kind.cluster"

const removeTimeout = 2 * time.Minute

func nodeName(cluster string) string { return cluster + "-control-plane" }

func docker(ctx context.Context, args ...string) (string, error) {
	var out bytes.Buffer
	err := dockerStream(ctx, nil, &out, args...)
	return strings.TrimSpace(out.String()), err
}

// dockerStream uses the command, as kind does, so that both follow the same contexts and settings.
func dockerStream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "docker", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that Ctrl-C does not hit the clean-up
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("docker %s: %w", args[0], ctx.Err())
	case stderr.Len() > 0:
		return fmt.Errorf("docker %s: %s", args[0], strings.TrimSpace(stderr.String()))
	}
	return fmt.Errorf("docker %s: %w", args[0], err)
}

func checkEngine(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	_, err := docker(limited, "version", "--format", "{{.Server.Version}}")
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("kind needs Docker, and there is no docker command on PATH; install Docker, or name a cluster with --kubeconfig")
	}
	return fmt.Errorf("kind needs Docker, and its engine does not answer; start it (in stayput's checkout, make setup does): %w", err)
}

// listClusters names every kind cluster on the engine, also other people's.
func listClusters(ctx context.Context) ([]string, error) {
	out, err := docker(ctx, "ps", "--all", "--filter", "label="+kindLabel, "--format", `{{.Label "`+kindLabel+`"}}`)
	return strings.Fields(out), err
}

// removeNode removes a cluster's container and its volume. It succeeds if there is none.
func removeNode(ctx context.Context, cluster string) error {
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	for thawed := false; ; {
		_, err := docker(ctx, "rm", "--force", "--volumes", nodeName(cluster))
		if err == nil || strings.Contains(err.Error(), "No such container") {
			return nil
		}
		if !thawed && strings.Contains(err.Error(), "did not receive an exit event") {
			if thawed = thaw(ctx, nodeName(cluster)) == nil; thawed {
				continue
			}
		}
		// Another run may be sweeping the same cluster.
		if !strings.Contains(err.Error(), "already in progress") || !pause(ctx) {
			return fmt.Errorf("deleting the cluster %s: %w", cluster, err)
		}
	}
}

// thaw lets a killed node's processes end. Under cgroup v1, runc freezes a container for a moment as it starts, and
// what is frozen when the node is killed stays so. A container does the work, since the user may not be root.
func thaw(ctx context.Context, node string) error {
	out, err := docker(ctx, "container", "inspect", "--format", "{{.Id}} {{.Image}}", node)
	if err != nil {
		return err
	}
	id, image, _ := strings.Cut(out, " ")
	const script = `find /freezer -path "*$1*" -name freezer.state | while read -r state; do echo THAWED >"$state"; done; true`
	_, err = docker(ctx, "run", "--rm", "--network=none", "--mount", "type=bind,source=/sys/fs/cgroup/freezer,target=/freezer",
		"--entrypoint", "sh", image, "-c", script, "sh", id)
	return err
}

// removeUnfinishedNode also catches a container that the engine is still making for a docker command
// that Ctrl-C has ended. Such a container cannot be listed yet, but its name is taken.
func removeUnfinishedNode(ctx context.Context, cluster, image string) error {
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	for {
		if err := removeNode(ctx, cluster); err != nil {
			return err
		}
		_, err := docker(ctx, "create", "--pull=never", "--name", nodeName(cluster), "--label", kindLabel+"="+cluster, image)
		if err == nil || !strings.Contains(err.Error(), "already in use") || !pause(ctx) {
			return cmp.Or(removeNode(ctx, cluster), ctx.Err())
		}
	}
}

// pause spaces out retries of what the engine offers no watch for. It is false once ctx has ended.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryDelay):
		return true
	}
}

const retryDelay = 100 * time.Millisecond
