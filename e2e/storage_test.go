package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/storage"
	"github.com/stayput-project/stayput/internal/storage/longhorn"
)

// TestStorage has a throwaway cluster to itself, because it replaces the default class and resets them all.
func TestStorage(t *testing.T) {
	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	c := openCluster(t, true)
	for _, test := range []struct {
		name string
		run  func(storageRig)
	}{
		{"stand-in", storageRig.standIn},
		{"missing-source", storageRig.missingSource},
		{"retain", storageRig.retain},
		{"classes", storageRig.classes},
		{"existing", storageRig.existing},
		{"iscsi", storageRig.iscsi},
	} {
		t.Run(test.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			r := storageRig{T: t, ctx: ctx, cluster: c, image: cfg.HelperImage}
			r.ok(storage.Reset(ctx, c))
			test.run(r)
		})
	}
}

func (r storageRig) standIn() {
	first, second := r.provide(scenario.Storage{}), r.provide(scenario.Storage{})
	r.wantClass(first, "longhorn", storage.Class{Name: "longhorn", Profile: scenario.LonghornStandIn, ReclaimPolicy: scenario.Delete, StandIn: true, Assumed: true})

	r.claim("home", "longhorn", "")
	home := r.bound("home") // with no pod
	r.pod("refused", "home", nil, `[ "$(stat -c %u:%g:%a /v /v/lost+found | xargs)" = "0:0:755 0:0:700" ] && ! touch /v/file`)
	r.pod("writer", "home", new(int64(2000)), `echo kept >/v/file && chmod 600 /v/file && [ "$(stat -c %u:%g /v)" = 0:2000 ]`)

	r.ok(first.Close()) // the other carries on
	r.claim("clone", "longhorn", "home")
	r.bound("clone")
	if backend, err := second.Backend(r.ctx, home); backend != nil || err != nil {
		r.Errorf("the stand-in's volume passes for Longhorn's: %v, %v", backend, err)
	}

	r.ok(r.cluster.Client.CoreV1().PersistentVolumeClaims("default").Delete(r.ctx, "home", metav1.DeleteOptions{}))
	r.awaitGone("persistentvolumes", "", home.Name, &corev1.PersistentVolume{})
	if r.onNode(home) {
		r.Error("the files outlived their volume under Delete")
	}

	_, err := r.cluster.Client.CoreV1().PersistentVolumeClaims("default").Patch(r.ctx, "clone", types.MergePatchType,
		[]byte(`{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`), metav1.PatchOptions{})
	r.ok(err)
	storageAwait(r, "persistentvolumeclaims", "default", "metadata.name=clone", &corev1.PersistentVolumeClaim{},
		func(c *corev1.PersistentVolumeClaim) bool { return c.Status.Capacity.Storage().String() == "2Gi" })
	if size := r.bound("clone").Spec.Capacity.Storage().String(); size != "2Gi" {
		r.Errorf("the expanded volume has %s", size)
	}
	r.pod("reader", "clone", nil, `[ "$(cat /v/file) $(stat -c %u:%a /v/file)" = "kept 1000:600" ]`)
}

func (r storageRig) missingSource() {
	r.provide(scenario.Storage{Classes: []string{"longhorn-fast"}})
	r.claim("early", "longhorn-fast", "late")
	storageAwait(r, "events", "default", "involvedObject.name=early,reason=ProvisioningFailed", &corev1.Event{},
		func(e *corev1.Event) bool { return strings.Contains(e.Message, `"late" not found`) })
	claim, err := r.cluster.Client.CoreV1().PersistentVolumeClaims("default").Get(r.ctx, "early", metav1.GetOptions{})
	r.ok(err)
	if claim.Status.Phase != corev1.ClaimPending {
		r.Fatalf("a clone of nothing is %s", claim.Status.Phase)
	}
	r.claim("late", "longhorn-fast", "")
	r.bound("early")
}

func (r storageRig) retain() {
	r.provide(scenario.Storage{Profile: scenario.LonghornStandIn, ReclaimPolicy: scenario.Retain})
	r.claim("retained", "", "")
	pv := r.bound("retained")
	r.ok(r.cluster.Client.CoreV1().PersistentVolumeClaims("default").Delete(r.ctx, "retained", metav1.DeleteOptions{}))
	storageAwait(r, "persistentvolumes", "", "metadata.name="+pv.Name, pv,
		func(pv *corev1.PersistentVolume) bool { return pv.Status.Phase == corev1.VolumeReleased })
	r.claim("afterwards", "standard", "") // by when a wrong deletion would have happened
	r.bound("afterwards")
	if pv.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimRetain || !r.onNode(pv) {
		r.Errorf("the volume has the policy %s, or lost its files", pv.Spec.PersistentVolumeReclaimPolicy)
	}
}

func (r storageRig) classes() {
	theirs := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "theirs"}, Provisioner: longhorn.Driver}
	_, err := r.cluster.Client.StorageV1().StorageClasses().Create(r.ctx, theirs, metav1.CreateOptions{})
	r.ok(err)

	want := scenario.Storage{Profile: scenario.LocalPath, ReclaimPolicy: scenario.Retain, Classes: []string{"longhorn"}}
	var together errgroup.Group
	for range 4 {
		together.Go(func() error {
			s, err := storage.Provide(r.ctx, r.cluster, storage.Options{Storage: want})
			if err != nil {
				return err
			}
			return s.Close()
		})
	}
	r.ok(together.Wait())
	s := r.provide(want)
	r.wantClass(s, "", storage.Class{Name: "standard", Profile: scenario.LocalPath, ReclaimPolicy: scenario.Retain})
	r.wantClass(s, "longhorn", storage.Class{Name: "longhorn", Profile: scenario.LocalPath, ReclaimPolicy: scenario.Retain, Assumed: true})
	r.wantClass(s, "theirs", storage.Class{Name: "theirs", Profile: scenario.LonghornStandIn, ReclaimPolicy: scenario.Delete, StandIn: true})
	r.claim("of-a-chart", "theirs", "")
	r.bound("of-a-chart")

	r.ok(storage.Reset(r.ctx, r.cluster))
	if got := r.listClasses(); got != "standard=rancher.io/local-path,Delete theirs=driver.longhorn.io,Delete" {
		r.Errorf("after Reset the classes are %s", got)
	}
}

func (r storageRig) existing() {
	c, err := cluster.Open(r.ctx, cluster.Options{Kubeconfig: r.cluster.Kubeconfig})
	r.ok(err)
	r.cluster = c
	before := r.listClasses()

	s := r.provide(scenario.Storage{})
	r.wantClass(s, "", storage.Class{Name: "standard", Profile: scenario.LocalPath, ReclaimPolicy: scenario.Delete})
	if _, err := s.EnsureClass(r.ctx, "gp3"); err == nil || !strings.Contains(err.Error(), `no storage class "gp3"`) {
		r.Errorf("a missing class: %v", err)
	}
	if _, err := r.provide(scenario.Storage{ReclaimPolicy: scenario.Retain}).EnsureClass(r.ctx, ""); !errors.Is(err, storage.ErrUnsupported) {
		r.Errorf("Retain on a class that deletes: %v", err)
	}
	if _, err := storage.Provide(r.ctx, c, storage.Options{Storage: scenario.Storage{Profile: scenario.Longhorn}}); !errors.Is(err, longhorn.ErrKind) {
		r.Errorf("real Longhorn on kind: %v", err)
	}
	if orphans, err := s.Orphans(r.ctx, []string{"default"}); orphans != nil || err != nil {
		r.Errorf("orphans without Longhorn: %v, %v", orphans, err)
	}
	r.ok(c.Close())
	if after := r.listClasses(); after != before {
		r.Errorf("the classes went from %s to %s", before, after)
	}
}

func (r storageRig) iscsi() {
	check := func() error { return longhorn.CheckISCSI(r.ctx, r.cluster.Client, r.image, []string{r.cluster.Node()}) }
	_, err := r.cluster.Exec(r.ctx, "rm", "-f", "/usr/sbin/iscsiadm", "/usr/bin/iscsiadm") // the stock image has it
	r.ok(err)
	if err := check(); !errors.Is(err, longhorn.ErrCannotRun) {
		r.Errorf("a node without open-iscsi: %v", err)
	}
	_, err = r.cluster.Exec(r.ctx, "touch", "/usr/sbin/iscsiadm")
	r.ok(err)
	r.ok(check())
}

// storageRig works in the namespace default.
type storageRig struct {
	*testing.T
	ctx     context.Context
	cluster *cluster.Cluster
	image   string
}

func (r storageRig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r storageRig) provide(want scenario.Storage) *storage.Storage {
	r.Helper()
	s, err := storage.Provide(r.ctx, r.cluster, storage.Options{Storage: want})
	r.ok(err)
	r.Cleanup(func() { _ = s.Close() })
	return s
}

func (r storageRig) wantClass(s *storage.Storage, name string, want storage.Class) {
	r.Helper()
	got, err := s.EnsureClass(r.ctx, name)
	r.ok(err)
	if want.Provisioner = got.Provisioner; got != want {
		r.Errorf("class %q is %+v, want %+v", name, got, want)
	}
}

func (r storageRig) listClasses() string {
	r.Helper()
	list, err := r.cluster.Client.StorageV1().StorageClasses().List(r.ctx, metav1.ListOptions{})
	r.ok(err)
	var classes []string
	for _, c := range list.Items {
		classes = append(classes, fmt.Sprintf("%s=%s,%s", c.Name, c.Provisioner, *c.ReclaimPolicy))
	}
	return strings.Join(classes, " ")
}

func (r storageRig) claim(name, class, source string) {
	r.Helper()
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}
	if class != "" {
		claim.Spec.StorageClassName = &class
	}
	if source != "" {
		claim.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: source}
	}
	_, err := r.cluster.Client.CoreV1().PersistentVolumeClaims("default").Create(r.ctx, claim, metav1.CreateOptions{})
	r.ok(err)
}

func (r storageRig) bound(name string) *corev1.PersistentVolume {
	r.Helper()
	claim := storageAwait(r, "persistentvolumeclaims", "default", "metadata.name="+name, &corev1.PersistentVolumeClaim{},
		func(c *corev1.PersistentVolumeClaim) bool { return c.Status.Phase == corev1.ClaimBound })
	pv, err := r.cluster.Client.CoreV1().PersistentVolumes().Get(r.ctx, claim.Spec.VolumeName, metav1.GetOptions{})
	r.ok(err)
	return pv
}

func (r storageRig) onNode(pv *corev1.PersistentVolume) bool {
	r.Helper()
	out, err := r.cluster.Exec(r.ctx, "sh", "-c", `[ ! -d "$0" ] || echo there`, pv.Spec.Local.Path)
	r.ok(err)
	return out == "there"
}

// pod runs the script as user 1000 with the claim at /v, and wants it to succeed.
func (r storageRig) pod(name, claim string, fsGroup *int64, script string) {
	r.Helper()
	pods := r.cluster.Client.CoreV1().Pods("default")
	pod, err := pods.Create(r.ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{
		RestartPolicy:   corev1.RestartPolicyNever,
		SecurityContext: &corev1.PodSecurityContext{RunAsUser: new(int64(1000)), RunAsGroup: new(int64(1000)), FSGroup: fsGroup},
		Containers: []corev1.Container{{
			Name: "main", Image: r.image, ImagePullPolicy: corev1.PullIfNotPresent, Command: []string{"sh", "-xc", script},
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
			VolumeMounts:             []corev1.VolumeMount{{Name: "v", MountPath: "/v"}},
		}},
		Volumes: []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}}},
	}}, metav1.CreateOptions{})
	r.ok(err)
	pod = storageAwait(r, "pods", "default", "metadata.name="+name, pod,
		func(p *corev1.Pod) bool {
			return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
		})
	if pod.Status.Phase == corev1.PodFailed {
		r.Fatalf("the pod %s failed: %v", name, pod.Status.ContainerStatuses)
	}
	r.ok(pods.Delete(r.ctx, name, metav1.DeleteOptions{}))
}

func (r storageRig) source(resource, namespace, selector string) cache.ListerWatcher {
	return cache.NewListWatchFromClient(r.cluster.Client.CoreV1().RESTClient(), resource, namespace, fields.ParseSelectorOrDie(selector))
}

func (r storageRig) awaitGone(resource, namespace, name string, kind runtime.Object) {
	r.Helper()
	_, err := watchtools.UntilWithSync(r.ctx, r.source(resource, namespace, "metadata.name="+name), kind,
		func(store cache.Store) (bool, error) { return len(store.List()) == 0, nil },
		func(e watch.Event) (bool, error) { return e.Type == watch.Deleted, nil })
	if err != nil {
		r.Fatalf("waiting for %s %s to go: %v", resource, name, err)
	}
}

func storageAwait[T runtime.Object](r storageRig, resource, namespace, selector string, kind T, done func(T) bool) T {
	r.Helper()
	event, err := watchtools.UntilWithSync(r.ctx, r.source(resource, namespace, selector), kind, nil,
		func(e watch.Event) (bool, error) { return done(e.Object.(T)), nil })
	if err != nil {
		r.Fatalf("waiting for %s %s: %v", resource, selector, err)
	}
	return event.Object.(T)
}
