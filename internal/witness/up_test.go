package witness

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// rollout is a Deployment whose one pod is ready.
type rollout struct {
	*scene
	deployment *appsv1.Deployment
	pod        *corev1.Pod
}

func controlledBy(kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: name, UID: types.UID(name), Controller: new(true)}}
}

func newRollout() rollout {
	first := func() map[string]string { return map[string]string{revisionAnnotation: "1"} }
	deployment := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "app", Annotations: first()},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(1))}, Status: appsv1.DeploymentStatus{UpdatedReplicas: 1},
	}
	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Annotations: first(), OwnerReferences: controlledBy("Deployment", "app")}}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "p", UID: "p", OwnerReferences: controlledBy("ReplicaSet", "set")},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}, InitContainers: []corev1.Container{{Name: "init"}}},
		Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
	return rollout{&scene{controllers: map[types.UID]metav1.Object{"app": deployment, "set": set}, pods: []*corev1.Pod{pod}}, deployment, pod}
}

func (r rollout) asStatefulSet(revision string) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: appsv1.StatefulSetSpec{Replicas: new(int32(1))}, Status: appsv1.StatefulSetStatus{UpdateRevision: revision}}
	r.controllers, r.pod.OwnerReferences = map[types.UID]metav1.Object{"db": set}, controlledBy("StatefulSet", "db")
	r.pod.Name, r.pod.Labels = "db-0", map[string]string{appsv1.StatefulSetRevisionLabel: "1", appsv1.PodIndexLabel: "0"}
	return set
}

func TestOnlyReadyPodsOfTheLatestRevisionCount(t *testing.T) {
	for name, c := range map[string]struct {
		change              func(rollout)
		pending, containers string
	}{
		"settled":           {func(rollout) {}, "", "Deployment/app/main"},
		"a sidecar":         {func(r rollout) { r.pod.Spec.InitContainers[0].RestartPolicy = new(corev1.ContainerRestartPolicyAlways) }, "", "Deployment/app/main Deployment/app/init"},
		"a bare pod":        {func(r rollout) { r.controllers, r.pod.OwnerReferences = nil, nil }, "", "Pod/p/main"},
		"not ready":         {func(r rollout) { r.pod.Status.Conditions = nil }, "is not ready", "Deployment/app/main"},
		"a stalled rollout": {func(r rollout) { r.deployment.Annotations[revisionAnnotation] = "2" }, "earlier revision", ""},
		"an unseen update":  {func(r rollout) { r.deployment.Generation = 2 }, "has not finished", "Deployment/app/main"},
		"no controller":     {func(r rollout) { delete(r.controllers, "app") }, "earlier revision", ""},
		"a pod that ends":   {func(r rollout) { r.pod.DeletionTimestamp = &metav1.Time{} }, "0 of 1", ""},
		"a job that runs":   {func(r rollout) { r.controllers["job"] = &batchv1.Job{} }, "Job/", "Deployment/app/main"},
		"a StatefulSet":     {func(r rollout) { r.asStatefulSet("1") }, "", "StatefulSet/db#0/main"},
		"its earlier pod":   {func(r rollout) { r.asStatefulSet("2") }, "earlier revision", ""},
		"its pod, on delete": {func(r rollout) {
			r.asStatefulSet("2").Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
		}, "", "StatefulSet/db#0/main"},
	} {
		r := newRollout()
		c.change(r)
		var ids []string
		for _, container := range r.containers() {
			ids = append(ids, container.ID())
		}
		if got := r.pending(false); (got == "") != (c.pending == "") || !strings.Contains(got, c.pending) || strings.Join(ids, " ") != c.containers {
			t.Errorf("%s: pending %q, with the containers %q", name, got, ids)
		}
	}
}

func TestARolloutIsHeldBackOnlyOnPurpose(t *testing.T) {
	for _, held := range []int32{0, 1} {
		paused, partitioned := newRollout(), newRollout()
		paused.deployment.Spec.Paused = held > 0
		partitioned.asStatefulSet("2").Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: &held}
		if paused.heldBack() != (held > 0) || partitioned.heldBack() != (held > 0) {
			t.Errorf("%d: got %v and %v", held, paused.heldBack(), partitioned.heldBack())
		}
	}
}
