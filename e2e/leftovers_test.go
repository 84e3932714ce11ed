package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/finding"
)

func TestCtrlCLeavesNothing(t *testing.T) {
	slow(t)
	r := startCheck(t, throwaway, homeVolume+"/old", homeVolume+"/step1", "--history", "migrated")
	r.await("stop old")
	if err := syscall.Kill(-r.cmd.SysProcAttr.Pgid, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	r.finish(3).says("interrupted")
	if r.leftNothing(); exists(r.node()) {
		t.Error("the node is left")
	}
}

func TestTwoRunsAtOnceKeepApartAndLeaveNothing(t *testing.T) {
	slow(t)
	c := sharedCluster(t)
	safe := startCheck(t, nil, homeVolume+"/old", homeVolume+"/step1", "--history", "running")
	unsafe := startCheck(t, nil, homeVolume+"/old", homeVolume+"/rename", "--history", "running")
	for want, r := range []*running{safe, unsafe} {
		volume := r.finish(want).Histories[0].Volumes[0]
		r.leftNothing()
		namespace, _, _ := strings.Cut(volume.Claim, "/")
		eventually(t, "the namespace and the volume are gone", func() bool {
			_, err := c.Client.CoreV1().PersistentVolumes().Get(t.Context(), volume.Volume, metav1.GetOptions{})
			return apierrors.IsNotFound(err) && !hasNamespace(t, c, namespace)
		})
	}
}

func hasNamespace(t *testing.T, c *cluster.Cluster, name string) bool {
	_, err := c.Client.CoreV1().Namespaces().Get(t.Context(), name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		t.Fatal(err)
	}
	return err == nil
}

// bystander makes a namespace with a claim, and returns a check that both are still as they were.
func bystander(t *testing.T, c *cluster.Cluster) (namespace string, untouched func()) {
	t.Helper()
	core := c.Client.CoreV1()
	ns, err := core.Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bystander-"}}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, StorageClassName: new("unheard-of"),
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("16Mi")}},
	}}
	if claim, err = core.PersistentVolumeClaims(ns.Name).Create(t.Context(), claim, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	return ns.Name, func() {
		t.Helper()
		now, err := core.PersistentVolumeClaims(ns.Name).Get(t.Context(), claim.Name, metav1.GetOptions{})
		if err != nil || now.ResourceVersion != claim.ResourceVersion {
			t.Errorf("the bystander's claim was touched: %v, %v", now, err)
		}
		_ = core.Namespaces().Delete(t.Context(), ns.Name, metav1.DeleteOptions{})
	}
}

// These two look at what a dead run left, which any other run would remove, so they run alone.

func TestTheNextRunRemovesWhatAKilledOneLeft(t *testing.T) {
	needWide(t)
	c := sharedCluster(t)
	_, untouched := bystander(t, c)
	r := startCheck(t, nil, homeVolume+"/old", homeVolume+"/step1", "--history", "migrated")
	r.await("stop old")
	runs, _ := os.ReadDir(r.temp)
	kubeconfigs, _ := filepath.Glob(filepath.Join(r.temp, "*", "*", "kubeconfig"))
	if len(kubeconfigs) != 1 {
		t.Fatalf("want one workspace in %v", runs)
	}
	text, _ := os.ReadFile(kubeconfigs[0])
	namespace := regexp.MustCompile(`namespace: (\S+)`).FindStringSubmatch(string(text))[1]
	if err := r.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = r.cmd.Wait()
	eventually(t, "its processes have died with it", func() bool { return len(r.processes()) == 0 })

	check(t, 0, plain, plain, "--history", "new")
	r.leftNothing()
	eventually(t, "its namespace is gone", func() bool { return !hasNamespace(t, c, namespace) })
	if ledgers, _ := filepath.Glob(filepath.Join(config.Home(), "clusters", c.ID, "ledgers", strings.TrimPrefix(runs[0].Name(), "stayput-")+"*")); len(ledgers) > 0 {
		t.Errorf("ledgers are left: %v", ledgers)
	}
	untouched()
}

func TestKeepLeavesAFailedWorkspace(t *testing.T) {
	needWide(t)
	c := sharedCluster(t)
	r := check(t, 1, plain, edited(t, plain, "mountPath: /data", "mountPath: /other"), "--history", "existing", "--keep")
	namespace, name, _ := strings.Cut(r.Histories[0].Volumes[0].Claim, "/")
	r.says("kubectl --kubeconfig", namespace)
	claim, err := c.Client.CoreV1().PersistentVolumeClaims(namespace).Get(t.Context(), name, metav1.GetOptions{})
	if err != nil || claim.DeletionTimestamp != nil {
		t.Errorf("the claim was not kept: %v", err)
	}
	check(t, 3, plain, plain, "--history", "dry-run")
	eventually(t, "the next run has removed it", func() bool { return !hasNamespace(t, c, namespace) })
}

func TestAnExistingClusterKeepsWhatItHad(t *testing.T) {
	slow(t)
	c := openCluster(t, true)
	theirs, untouched := bystander(t, c)
	on := func(args ...string) []string {
		return append(args, "--kubeconfig", c.Kubeconfig, "--history", "existing")
	}
	check(t, 0, on(homeVolume+"/old", homeVolume+"/old", "--rbac", "coder", "--history", "dry-run", "--shard", "1/2")...).says("existing")
	check(t, 0, on(plain, plain)...)
	renamed := edited(t, plain, "name: data\n", "name: disk\n", "claimName: data", "claimName: disk")
	check(t, 1, on(plain, renamed)...).has("existing", finding.DataLost)
	check(t, 3, on(plain, plain, "--namespace", theirs)...).says("was there before")
	untouched()
}
