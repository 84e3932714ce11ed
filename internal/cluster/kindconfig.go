package cluster

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
)

// controlPlanePatch trades durability and fail-over, which one short-lived node has no use for, for
// speed. Nothing here changes what happens to a volume, only how soon. kind converts these maps of
// arguments for the versions of kubeadm that want lists.
const controlPlanePatch = `
kind: ClusterConfiguration
etcd:
  local:
    extraArgs:
      unsafe-no-fsync: "true"
apiServer:
  extraArgs:
    enable-priority-and-fairness: "false"
    profiling: "false"
    etcd-healthcheck-timeout: 14s
    etcd-readycheck-timeout: 14s
controllerManager:
  extraArgs:
    leader-elect: "false"
    kube-api-qps: "500"
    kube-api-burst: "1000"
    pvclaimbinder-sync-period: 2s
    node-monitor-grace-period: 10m
scheduler:
  extraArgs:
    leader-elect: "false"
    kube-api-qps: "500"
    kube-api-burst: "1000"
`

// kubeletPatch keeps a nearly full disk from evicting pods or collecting images that cannot be pulled again.
const kubeletPatch = `
kind: KubeletConfiguration
maxPods: 250
kubeAPIQPS: 500
kubeAPIBurst: 1000
serializeImagePulls: false
imageGCHighThresholdPercent: 100
evictionHard:
  nodefs.available: 0%
  nodefs.inodesFree: 0%
  imagefs.available: 0%
  imagefs.inodesFree: 0%
`

const firstWithPolicies = 32

// LacksPolicies reports whether a node image's tag names a Kubernetes that has no MutatingAdmissionPolicy.
func LacksPolicies(image string) bool {
	minor, ok := minorFromTag(image)
	return ok && minor < firstWithPolicies
}

// kindConfig is the cluster's layout for Kubernetes 1.minor.
func kindConfig(minor int) *v1alpha4.Cluster {
	c := &v1alpha4.Cluster{
		Nodes: []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole}},
		// With -1 the engine picks the port, so two runs cannot pick the same one.
		Networking:           v1alpha4.Networking{APIServerAddress: "127.0.0.1", APIServerPort: -1},
		KubeadmConfigPatches: []string{controlPlanePatch, kubeletPatch},
	}
	if minor >= 35 {
		c.KubeadmConfigPatches = append(c.KubeadmConfigPatches, "kind: KubeletConfiguration\nfailCgroupV1: false\n")
	}
	// MutatingAdmissionPolicy is alpha from 1.32, beta from 1.34, and always on from 1.36.
	if minor >= firstWithPolicies && minor < 36 {
		api := "admissionregistration.k8s.io/v1beta1"
		if minor < 34 {
			api = "admissionregistration.k8s.io/v1alpha1"
		}
		c.FeatureGates = map[string]bool{"MutatingAdmissionPolicy": true}
		c.RuntimeConfig = map[string]string{api: "true"}
	}
	return c
}

// versionTag wants two digits, so that a tag such as v1.2.0 is not taken for a version of Kubernetes.
var versionTag = regexp.MustCompile(`:v1\.([2-9]\d)\.\d+[^/:]*(@.*)?$`)

func minorFromTag(image string) (int, bool) {
	match := versionTag.FindStringSubmatch(image)
	if match == nil {
		return 0, false
	}
	minor, err := strconv.Atoi(match[1])
	return minor, err == nil
}

// imageMinor finds the image's Kubernetes version. If that takes a container, it has the node's name, and so its clean-up.
func imageMinor(ctx context.Context, cluster, image string) (int, error) {
	if minor, ok := minorFromTag(image); ok {
		return minor, nil
	}
	version, err := docker(ctx, "run", "--rm", "--network=none", "--name", nodeName(cluster), "--label", kindLabel+"="+cluster,
		"--entrypoint", "cat", image, "/kind/version")
	if err != nil {
		return 0, fmt.Errorf("%s does not look like a kind node image: %w", image, err)
	}
	minor, ok := minorFromTag(":" + version)
	if !ok {
		return 0, fmt.Errorf("%s holds the unknown Kubernetes version %q", image, version)
	}
	return minor, nil
}
