package witness

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/stayput-project/stayput/internal/ledger"
)

// replace swaps every running pod for a fresh one: a pod that lives on can hold files that are gone for good.
func (w *Witness) replace(ctx context.Context, s *scene) (*scene, error) {
	old := slices.DeleteFunc(s.current(), s.isVirtual)
	var workloads []string
	for _, pod := range old {
		workloads = append(workloads, s.workload(pod))
		if err := w.deletePod(ctx, pod); err != nil {
			return nil, err
		}
	}
	for _, pod := range old {
		if ownerKind(pod) == "" {
			if err := w.recreate(ctx, pod); err != nil {
				return nil, err
			}
		}
	}
	// The stand-in does nothing on its way out, so there is no need to see it go.
	return w.awaitNewPods(ctx, !w.StandIn, workloads)
}

func (w *Witness) awaitNewPods(ctx context.Context, awaitLeaving bool, workloads []string) (*scene, error) {
	return w.settle(ctx, awaitLeaving, func(s *scene) string {
		for _, workload := range workloads {
			if !slices.ContainsFunc(s.current(), func(pod *corev1.Pod) bool { return s.workload(pod) == workload }) {
				return workload + " has no new pod"
			}
		}
		return ""
	})
}

// deleteOptions cuts the grace period short, unless a hook that may touch the files needs it.
func deleteOptions(pod *corev1.Pod) metav1.DeleteOptions {
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))}
	if !hasPreStop(pod) {
		options.GracePeriodSeconds = new(int64(1))
	}
	return options
}

func (w *Witness) deletePod(ctx context.Context, pod *corev1.Pod) error {
	err := w.Cluster.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, deleteOptions(pod))
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("deleting pod %s: %w", pod.Name, err)
	}
	return nil
}

func hasPreStop(pod *corev1.Pod) bool {
	return slices.ContainsFunc(lasting(pod), func(c corev1.Container) bool { return c.Lifecycle != nil && c.Lifecycle.PreStop != nil })
}

// hurry cuts short the grace period of pods that are on their way out anyway.
func (w *Witness) hurry(ctx context.Context, s *scene) {
	for _, pod := range s.pods {
		if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 1 && !w.StandIn && !hasPreStop(pod) {
			_ = w.deletePod(ctx, pod) // at worst it takes its time
		}
	}
}

// recreate brings back a bare pod, which nothing else would.
func (w *Witness) recreate(ctx context.Context, old *corev1.Pod) error {
	pods := w.Cluster.Client.CoreV1().Pods(old.Namespace)
	err := w.Watcher.until(ctx, func() (bool, error) {
		s, err := w.scene(ctx, false)
		return err == nil && !slices.ContainsFunc(s.pods, func(p *corev1.Pod) bool { return p.UID == old.UID }), err
	})
	if err != nil {
		return fmt.Errorf("waiting for pod %s to end: %w", old.Name, err)
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: old.Name, Labels: old.Labels, Annotations: old.Annotations, OwnerReferences: old.OwnerReferences},
		Spec:       *old.Spec.DeepCopy(),
	}
	pod.Spec.EphemeralContainers = nil
	if pod, err = pods.Create(ctx, pod, metav1.CreateOptions{FieldManager: firstManager(old)}); err != nil {
		return fmt.Errorf("recreating pod %s: %w", old.Name, err)
	}
	w.Ledger.Note(ledger.Pods, pod)
	return nil
}

func firstManager(pod *corev1.Pod) string {
	for _, entry := range pod.ManagedFields {
		if entry.Subresource == "" {
			return entry.Manager
		}
	}
	return ""
}

// replaceVirtual does for the vClusters' pods what replace has done for the host's. It comes second, because a
// vCluster's own server is among those.
func (w *Witness) replaceVirtual(ctx context.Context, s *scene) (*scene, error) {
	var workloads []string
	for _, pod := range s.current() {
		if original, ok := s.virtual[pod.UID]; ok {
			workloads = append(workloads, s.workload(pod))
			if err := original.replace(ctx); err != nil {
				return nil, fmt.Errorf("replacing %s: %w", original.in.describe("pod", original), err)
			}
		}
	}
	if len(workloads) == 0 {
		return s, nil
	}
	return w.awaitNewPods(ctx, true, workloads)
}

func (p virtualPod) replace(ctx context.Context) error {
	core := p.in.client.CoreV1()
	err := core.Pods(p.Namespace).Delete(ctx, p.Name, deleteOptions(p.Pod))
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return err
	}
	if ownerKind(p) != "" {
		return nil
	}
	named := cache.NewFilteredListWatchFromClient(core.RESTClient(), "pods", p.Namespace, func(o *metav1.ListOptions) {
		o.FieldSelector = "metadata.name=" + p.Name
	})
	absent := func(store cache.Store) (bool, error) { return len(store.List()) == 0, nil }
	_, err = watchtools.UntilWithSync(ctx, named, &corev1.Pod{}, absent, func(e watch.Event) (bool, error) { return e.Type == watch.Deleted, nil })
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: p.Name, Labels: p.Labels, Annotations: p.Annotations}, Spec: *p.Spec.DeepCopy()}
	// A vCluster drops a node once it has no pod on it.
	pod.Spec.EphemeralContainers, pod.Spec.NodeName = nil, ""
	_, err = core.Pods(p.Namespace).Create(ctx, pod, metav1.CreateOptions{FieldManager: firstManager(p.Pod)})
	return err
}
