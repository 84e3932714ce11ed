package witness

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/stayput-project/stayput/internal/ledger"
	"github.com/stayput-project/stayput/internal/scenario"
)

// A vCluster keeps controllers to itself, and copies pods and claims to the host. These mark the copies.
const (
	syncedBy        = "vcluster.loft.sh/managed-by"
	syncedName      = "vcluster.loft.sh/object-name"
	syncedNamespace = "vcluster.loft.sh/object-namespace"
	syncedUID       = "vcluster.loft.sh/object-uid"
)

const (
	// A vCluster is listed, not watched: after each restart of its server, an informer would lag by its back-off.
	listingMaxAge  = time.Second
	listingTimeout = 10 * time.Second
)

// vcluster is a nested cluster whose pods and claims the witness meets on the host.
type vcluster struct {
	name, namespace, release string
	server                   labels.Selector
	client                   kubernetes.Interface

	// objects is the latest listing that succeeded, and failure why the latest did not.
	objects []metav1.Object
	failure error
	listed  time.Time
}

// virtualPod is the original of a pod on the host.
type virtualPod struct {
	*corev1.Pod
	in *vcluster
}

// Nest tells the witness of a nested cluster. It has no use for one that is no vCluster, since only those are known
// to run their workloads on the host.
func (w *Witness) Nest(ctx context.Context, n scenario.Nested, config *rest.Config) error {
	service, err := w.Cluster.Client.CoreV1().Services(n.Namespace).Get(ctx, n.Service, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("reading the Service of the cluster %s: %w", n.Name, err)
	}
	if service.Spec.Selector["app"] != "vcluster" {
		return nil
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	w.vclusters = append(w.vclusters, &vcluster{
		name: n.Name, namespace: n.Namespace, release: service.Spec.Selector["release"],
		server: labels.SelectorFromSet(service.Spec.Selector), client: client,
	})
	return nil
}

// Unnest forgets a nested cluster that is gone.
func (w *Witness) Unnest(name string) {
	w.vclusters = slices.DeleteFunc(w.vclusters, func(v *vcluster) bool { return v.name == name })
}

// addVirtual completes a scene of the host with what only its vClusters know.
func (w *Witness) addVirtual(ctx context.Context, s *scene, live bool) {
	for _, v := range w.vclusters {
		// While the server is down, the scene waits for its pod, or else it is meant to be down.
		serving := slices.ContainsFunc(s.pods, v.servedBy)
		if serving && (live || time.Since(v.listed) > listingMaxAge) {
			v.list(ctx)
		}
		if live {
			w.noteVolumes(ctx, v)
		}
		unsynced := v.merge(s)
		switch {
		case !serving:
		case v.failure != nil:
			s.unsynced, s.unanswered = fmt.Sprintf("the cluster %s does not answer: %v", v.name, v.failure), true
		default:
			s.unsynced = cmp.Or(s.unsynced, unsynced)
		}
	}
}

// noteVolumes puts in the ledger the volumes that a vCluster has itself made on the host, which would outlive it.
func (w *Witness) noteVolumes(ctx context.Context, v *vcluster) {
	marker := v.namespace + "-x-" + v.release
	if len(marker) > validation.LabelValueMaxLength {
		marker = fmt.Sprintf("%.52s-%.5x", marker, sha256.Sum256([]byte(marker))) // as vCluster shortens it
	}
	list, err := w.Cluster.Client.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{LabelSelector: syncedBy + "=" + marker})
	if err != nil {
		return // the next look tries again
	}
	for _, volume := range list.Items {
		// A volume that it did not name itself may have been there before.
		if strings.HasPrefix(volume.Name, "vcluster-") {
			w.Ledger.Note(ledger.Volumes, &volume)
		}
	}
}

func (v *vcluster) servedBy(pod *corev1.Pod) bool {
	return pod.Namespace == v.namespace && v.server.Matches(labels.Set(pod.Labels)) && pod.DeletionTimestamp == nil && isReady(pod)
}

func (v *vcluster) list(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, listingTimeout)
	defer cancel()
	var all []metav1.Object
	for _, kind := range watchedKinds(v.client) {
		objects, err := kind.list(limited, metav1.NamespaceAll, true)
		if err != nil {
			if ctx.Err() == nil {
				v.failure, v.listed = err, time.Now()
			}
			return
		}
		all = append(all, objects...)
	}
	for _, o := range all {
		v.qualify(o)
	}
	v.objects, v.failure, v.listed = all, nil, time.Now()
}

// merge adds the vCluster's controllers to the scene, and gives each copy of a pod the owner of its original, so that
// rollouts are judged as on the host. It returns what the vCluster has yet to sync, or "".
func (v *vcluster) merge(s *scene) (unsynced string) {
	s.pods = slices.DeleteFunc(s.pods, func(p *corev1.Pod) bool {
		return v.made(p) && ownDNS(p.Annotations[syncedNamespace], p.Annotations[syncedName])
	})
	matched := map[metav1.Object]bool{}
	match := func(kind string, original, synced metav1.Object) {
		matched[synced] = true
		if original.GetDeletionTimestamp() != nil && synced.GetDeletionTimestamp() == nil {
			unsynced = fmt.Sprintf("%s is deleted, but not yet on the host", v.describe(kind, original))
		}
	}
	for _, o := range v.objects {
		if ownDNS(o.GetNamespace(), o.GetName()) {
			continue
		}
		switch o := o.(type) {
		case *corev1.Pod:
			i := slices.IndexFunc(s.pods, func(p *corev1.Pod) bool { return v.made(p) && p.Annotations[syncedUID] == string(o.UID) })
			if i >= 0 {
				s.pods[i] = v.adopted(s.pods[i], o)
				s.virtual[s.pods[i].UID] = virtualPod{o, v}
				match("pod", o, s.pods[i])
			} else if !finished(o) {
				unsynced = v.describe("pod", o) + " is not on the host"
			}
		case *corev1.PersistentVolumeClaim:
			// By name, as vCluster sometimes makes the original anew and keeps the copy.
			i := slices.IndexFunc(s.claims, func(c *corev1.PersistentVolumeClaim) bool { return v.made(c) && virtualID(c) == claimID(o) })
			switch {
			case i < 0:
				unsynced = v.describe("claim", o) + " is not on the host"
			case ownerKind(o) == "Pod": // an ephemeral volume, which the copy does not show
				s.claims = slices.Delete(s.claims, i, i+1)
			default:
				match("claim", o, s.claims[i])
			}
		default:
			s.controllers[o.GetUID()] = o
		}
	}
	leftOver := func(kind string, o metav1.Object) {
		if v.made(o) && !matched[o] && o.GetDeletionTimestamp() == nil {
			unsynced = fmt.Sprintf("%s %s is on the host, but not in the cluster %s", kind, o.GetName(), v.name)
		}
	}
	for _, pod := range s.pods {
		leftOver("pod", pod)
	}
	for _, claim := range s.claims {
		leftOver("claim", claim)
	}
	return unsynced
}

func (v *vcluster) made(o metav1.Object) bool {
	return o.GetNamespace() == v.namespace && o.GetLabels()[syncedBy] == v.release
}

func (v *vcluster) describe(kind string, o metav1.Object) string {
	return fmt.Sprintf("%s %s/%s of the cluster %s", kind, o.GetNamespace(), o.GetName(), v.name)
}

// ownDNS picks out the vCluster's own CoreDNS, which holds no data.
func ownDNS(namespace, name string) bool {
	return namespace == metav1.NamespaceSystem && strings.HasPrefix(name, "coredns")
}

// adopted returns the host's pod with the owners and labels of its original.
func (v *vcluster) adopted(host, original *corev1.Pod) *corev1.Pod {
	pod := *host // the cache's must stay as it is
	pod.OwnerReferences = original.OwnerReferences
	pod.Labels = labels.Merge(original.Labels, labels.Set{syncedBy: v.release})
	return &pod
}

// qualify keeps a vCluster's controllers apart from those of the same name elsewhere.
func (v *vcluster) qualify(o metav1.Object) {
	suffix := "." + o.GetNamespace() + "." + v.name
	switch o.(type) {
	case *corev1.Pod, *corev1.PersistentVolumeClaim:
	default:
		o.SetName(o.GetName() + suffix)
	}
	owners := o.GetOwnerReferences()
	for i := range owners {
		owners[i].Name += suffix
	}
}

// virtualID is the namespace/name that a synced object has in its vCluster, or "" for any other object.
func virtualID(o metav1.Object) string {
	notes := o.GetAnnotations()
	if o.GetLabels()[syncedBy] == "" || notes[syncedName] == "" {
		return ""
	}
	return notes[syncedNamespace] + "/" + notes[syncedName]
}

// ordinal is the number of a StatefulSet's pod.
func (s *scene) ordinal(pod *corev1.Pod) string {
	name := pod.Name
	if original, ok := s.virtual[pod.UID]; ok {
		name = original.Name
	}
	return name[strings.LastIndex(name, "-")+1:]
}

func (s *scene) isVirtual(pod *corev1.Pod) bool { return s.virtual[pod.UID].Pod != nil }
