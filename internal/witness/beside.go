package witness

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stayput-project/stayput/internal/standin"
)

// within runs a script on a container's files, as its user: in the container itself, or beside it if it lacks the tools.
func (w *Witness) within(ctx context.Context, c running, run func(shell) (listing, error)) (listing, error) {
	id := c.status().ContainerID
	if sh, ok := w.shells[id]; ok {
		return run(sh)
	}
	result, err := run(shell{pod: c.pod, container: c.Name})
	if !errors.Is(err, errNoTools) || w.StandIn {
		return result, err
	}
	sh, err := w.beside(ctx, c)
	if err != nil {
		return listing{}, fmt.Errorf("reaching the files of container %s, which has no shell: %w", c.Name, err)
	}
	w.shells[id] = sh
	return run(sh)
}

// beside starts an ephemeral container that sees the workload's mounts through /proc. That takes the same user, which
// only the running process can tell when the image sets it, so a wrong guess costs a second container.
func (w *Witness) beside(ctx context.Context, c running) (shell, error) {
	security := c.spec.SecurityContext.DeepCopy()
	if security == nil {
		security = &corev1.SecurityContext{}
	}
	podSecurity := c.pod.Spec.SecurityContext
	if security.RunAsUser == nil && podSecurity.RunAsUser == nil && (security.RunAsNonRoot != nil || podSecurity.RunAsNonRoot != nil) {
		security.RunAsUser = new(int64(65534))
	}
	_, id, _ := strings.Cut(c.status().ContainerID, "://")
	for range 2 {
		name, err := w.addEphemeral(ctx, c, security)
		if err != nil {
			return shell{}, err
		}
		out, err := w.exec(ctx, c.pod, name, "sh", "-c", locateScript, "sh", id)
		if err != nil {
			return shell{}, err
		}
		var root, sees string
		var uid, gid int64
		if _, err := fmt.Sscan(out.stdout, &root, &uid, &gid, &sees); err != nil {
			return shell{}, fmt.Errorf("finding its process: %w: %s", err, out.stderr)
		}
		if sees == "yes" {
			return shell{c.pod, name, root}, nil
		}
		security.RunAsUser, security.RunAsGroup = &uid, &gid
	}
	return shell{}, errors.New("its process does not let others of its user see its files")
}

const locateScript = `
process=$(grep -l "$1" /proc/[0-9]*/cgroup 2>/dev/null | sort -t/ -nk3 | head -n 1)
process=${process%/cgroup}
: "${process:=/proc/1}"
uid=$(awk '/^Uid:/ {print $3}' "$process/status")
gid=$(awk '/^Gid:/ {print $3}' "$process/status")
sees=no
[ "$uid:$gid" = "$(id -u):$(id -g)" ] && ls -d "$process/root/." >/dev/null 2>&1 && sees=yes
echo "$process/root" "$uid" "$gid" "$sees"
`

func (w *Witness) addEphemeral(ctx context.Context, c running, security *corev1.SecurityContext) (string, error) {
	pods := w.Cluster.Client.CoreV1().Pods(c.pod.Namespace)
	pod, err := pods.Get(ctx, c.pod.Name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("stayput-witness-%d", len(pod.Spec.EphemeralContainers))
	pod.ResourceVersion = "" // the kubelet updates the status all the time
	pod.Spec.EphemeralContainers = append(pod.Spec.EphemeralContainers, corev1.EphemeralContainer{
		TargetContainerName: c.Name,
		EphemeralContainerCommon: corev1.EphemeralContainerCommon{
			Name: name, Image: w.Image, ImagePullPolicy: corev1.PullIfNotPresent,
			Command: []string{"sh", "-c", standin.Idle}, SecurityContext: security,
		},
	})
	if _, err := pods.UpdateEphemeralContainers(ctx, pod.Name, pod, metav1.UpdateOptions{}); err != nil {
		return "", err
	}
	return name, w.awaitPod(ctx, pod, func(pod *corev1.Pod) (bool, error) {
		for _, s := range pod.Status.EphemeralContainerStatuses {
			switch {
			case s.Name != name:
			case s.State.Terminated != nil, s.State.Waiting != nil && s.State.Waiting.Message != "":
				return false, fmt.Errorf("the witness's container does not run: %s", s.State.String())
			default:
				return s.State.Running != nil, nil
			}
		}
		return false, nil
	})
}
