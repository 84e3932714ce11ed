package witness

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/ledger"
	"github.com/stayput-project/stayput/internal/snapshot"
	"github.com/stayput-project/stayput/internal/standin"
)

// volumeRoot is where a helper has the volume. tree.sh searches from there.
const volumeRoot = "/volume"

// ReadDirect reads the trees of a followed claim from its volume, as root, and adds them to a snapshot.
func (w *Witness) ReadDirect(ctx context.Context, claimUID string, snap *snapshot.Snapshot) error {
	f := w.followed[slices.IndexFunc(w.followed, func(f *followed) bool { return f.Claim.UID == claimUID })]
	err := w.withVolume(ctx, f.volume, snap.Claims, func(sh shell) error {
		for _, tree := range f.Trees {
			l, err := w.runTree(ctx, sh, modeSearch, path.Join(volumeRoot, tree.SubPath), tree.Name, "")
			if err != nil {
				return err
			}
			if l.view.Denied || slices.ContainsFunc(l.view.Files, func(f snapshot.File) bool { return f.Content == "" }) {
				return errors.New("even root cannot read all of its files")
			}
			i := slices.IndexFunc(snap.Readings, func(r snapshot.Reading) bool { return r.Tree == tree.Name })
			if i < 0 {
				i, snap.Readings = len(snap.Readings), append(snap.Readings, snapshot.Reading{Tree: tree.Name})
			}
			snap.Readings[i].Direct = &l.view
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("reading volume %s directly: %w", f.Volume.Name, err)
	}
	return nil
}

// writeDirect writes a tree to a claim that no container can write to, and gives it to owner if there is one.
func (w *Witness) writeDirect(ctx context.Context, claim *corev1.PersistentVolumeClaim, tree snapshot.Tree, owner string) (files []snapshot.File, err error) {
	write := func(sh shell) error {
		l, err := w.runTree(ctx, sh, modeHandOver, path.Join(volumeRoot, tree.SubPath), tree.Name, owner)
		if files = l.view.Files; err == nil && l.notWritten != "" {
			err = errors.New(l.notWritten)
		}
		return err
	}
	pv, err := w.getVolume(ctx, claim.Spec.VolumeName)
	if err != nil {
		return nil, err
	}
	if pv == nil {
		err = w.withHelper(ctx, claim.Namespace, claimSource(claim.Name), write) // its first consumer, which binds it
	} else {
		err = w.withVolume(ctx, pv, []snapshot.Claim{{Namespace: claim.Namespace, Name: claim.Name, Volume: pv.Name}}, write)
	}
	return files, err
}

// withVolume runs work in a helper pod that has a volume, whatever has become of its claim.
func (w *Witness) withVolume(ctx context.Context, pv *corev1.PersistentVolume, claims []snapshot.Claim, work func(shell) error) error {
	if folder := nodePath(pv); folder != "" && w.Cluster.Origin != cluster.Existing {
		// No quota or admission level of the workspace's namespace stands in the way here.
		source := corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder, Type: new(corev1.HostPathDirectoryOrCreate)}}
		return w.withHelper(ctx, metav1.NamespaceSystem, source, work)
	}
	for _, c := range claims {
		if c.Volume == pv.Name && !c.Deleting {
			return w.withHelper(ctx, c.Namespace, claimSource(c.Name), work)
		}
	}
	twin, err := w.twin(ctx, pv)
	if err != nil {
		return err
	}
	return w.withHelper(ctx, twin.Namespace, claimSource(twin.Name), work)
}

func claimSource(name string) corev1.VolumeSource {
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
}

// twin claims a second volume object for the same bytes, which leaves the released one as the build left it.
func (w *Witness) twin(ctx context.Context, pv *corev1.PersistentVolume) (*corev1.PersistentVolumeClaim, error) {
	namespace, err := w.Spare(ctx)
	if err != nil {
		return nil, err
	}
	volume := &corev1.PersistentVolume{ObjectMeta: helperMeta(), Spec: *pv.Spec.DeepCopy()}
	volume.Spec.PersistentVolumeReclaimPolicy, volume.Spec.StorageClassName = corev1.PersistentVolumeReclaimRetain, ""
	volume.Name = newTree("").Name
	volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: namespace, Name: volume.Name}
	if volume, err = w.Cluster.Client.CoreV1().PersistentVolumes().Create(ctx, volume, metav1.CreateOptions{}); err != nil {
		return nil, err
	}
	w.Ledger.Note(ledger.Volumes, volume)
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: helperMeta(), Spec: corev1.PersistentVolumeClaimSpec{
		VolumeName: volume.Name, StorageClassName: new(""), AccessModes: pv.Spec.AccessModes, VolumeMode: pv.Spec.VolumeMode,
		Resources: corev1.VolumeResourceRequirements{Requests: pv.Spec.Capacity},
	}}
	claim.Name = volume.Name
	if claim, err = w.Cluster.Client.CoreV1().PersistentVolumeClaims(namespace).Create(ctx, claim, metav1.CreateOptions{}); err != nil {
		return nil, err
	}
	w.Ledger.Note(ledger.Claims, claim)
	return claim, nil
}

func helperMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{GenerateName: "stayput-witness-", Labels: map[string]string{standin.ExemptLabel: "true"}}
}

func (w *Witness) withHelper(ctx context.Context, namespace string, source corev1.VolumeSource, work func(shell) error) error {
	pod := &corev1.Pod{ObjectMeta: helperMeta(), Spec: corev1.PodSpec{
		RestartPolicy:                corev1.RestartPolicyNever,
		AutomountServiceAccountToken: new(false),
		NodeName:                     w.nodeHolding(ctx, namespace, source),
		Volumes:                      []corev1.Volume{{Name: "volume", VolumeSource: source}},
		Containers: []corev1.Container{{
			Name: "witness", Image: w.Image, ImagePullPolicy: corev1.PullIfNotPresent,
			Command:      []string{"sh", "-c", standin.Idle},
			VolumeMounts: []corev1.VolumeMount{{Name: "volume", MountPath: volumeRoot}},
		}},
	}}
	// A folder on the node needs no network of its own, and starts sooner without.
	pod.Spec.HostNetwork = source.HostPath != nil
	pod, err := w.Cluster.Client.CoreV1().Pods(namespace).Create(ctx, pod, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("starting a helper pod: %w", err)
	}
	w.Ledger.Note(ledger.Pods, pod)
	defer func() { _ = w.deletePod(ctx, pod) }() // the ledger has it too
	doctor := newDoctor(w)
	err = w.awaitPod(ctx, pod, func(pod *corev1.Pod) (bool, error) {
		s, err := w.scene(ctx, false)
		if err != nil || isReady(pod) {
			return true, err
		}
		return false, doctor.examine(ctx, &scene{pods: []*corev1.Pod{pod}, claims: s.claims})
	})
	if err != nil {
		// The helper's trouble is not the workload's.
		return fmt.Errorf("starting a helper pod: %s", err.Error())
	}
	return work(shell{pod: pod, container: "witness"})
}

// nodeHolding returns the node on which a pod has the claim attached, since no other may be able to.
func (w *Witness) nodeHolding(ctx context.Context, namespace string, source corev1.VolumeSource) string {
	s, err := w.scene(ctx, false)
	if err != nil || source.PersistentVolumeClaim == nil {
		return ""
	}
	for _, pod := range s.pods {
		if isReady(pod) && slices.Contains(claimsOf(pod), namespace+"/"+source.PersistentVolumeClaim.ClaimName) {
			return pod.Spec.NodeName
		}
	}
	return ""
}

// awaitPod waits until done says so of a pod.
func (w *Witness) awaitPod(ctx context.Context, pod *corev1.Pod, done func(*corev1.Pod) (bool, error)) error {
	seen := false
	return w.Watcher.until(ctx, func() (bool, error) {
		now := w.Watcher.pod(pod.Namespace, pod.Name)
		if now == nil || now.UID != pod.UID {
			if seen {
				return false, fmt.Errorf("pod %s is gone", pod.Name)
			}
			return false, nil
		}
		seen = true
		return done(now)
	})
}
