// Package standin runs a small image in place of a workload's, with the same mounts, sub-paths and security context.
//
// An admission policy edits pods as they are created. Deployments and the like stay as the build wrote them.
package standin

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	admission "k8s.io/api/admissionregistration/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/stayput-project/stayput/internal/cluster"
)

const (
	policyName = "stayput-stand-in"
	// ExemptLabel keeps the policy away from a pod.
	ExemptLabel = "stayput.dev/helper"
	probeName   = "stayput-stand-in-probe"
	// Idle is a shell command that runs until it is told to stop, and then stops at once.
	Idle = "trap exit TERM; sleep 2147483647 & wait"
)

// ErrUnsupported says that a cluster cannot run the stand-in.
var ErrUnsupported = errors.New("the stand-in image needs a kind cluster of stayput's own, at Kubernetes 1.32 or later; --stand-in=false runs the real images")

// Set turns the stand-in on or off for the whole cluster. No pod may be created before await has returned, which takes
// up to a second that the caller can spend on plans.
func Set(ctx context.Context, c *cluster.Cluster, image string, on bool) (await func() error, err error) {
	policies, err := c.Mapper.RESTMapping(schema.GroupKind{Group: admission.GroupName, Kind: "MutatingAdmissionPolicy"})
	if meta.IsNoMatchError(err) || c.Origin == cluster.Existing {
		if on {
			return nil, ErrUnsupported
		}
		return func() error { return nil }, nil
	}
	if err == nil {
		err = switchTo(ctx, c, policies.Resource.GroupVersion(), image, on)
	}
	if err != nil {
		return nil, fmt.Errorf("switching the stand-in image: %w", err)
	}
	if !on {
		image = probeName
	}
	return sync.OnceValue(func() error { return awaitImage(ctx, c, image) }), nil
}

func switchTo(ctx context.Context, c *cluster.Cluster, version schema.GroupVersion, image string, on bool) error {
	policies := c.Dynamic.Resource(version.WithResource("mutatingadmissionpolicies"))
	bindings := c.Dynamic.Resource(version.WithResource("mutatingadmissionpolicybindings"))
	if on {
		options := metav1.ApplyOptions{FieldManager: "stayput", Force: true}
		if _, err := policies.Apply(ctx, policyName, object(version.WithKind("MutatingAdmissionPolicy"), policy(image)), options); err != nil {
			return err
		}
		binding := &admission.MutatingAdmissionPolicyBinding{Spec: admission.MutatingAdmissionPolicyBindingSpec{PolicyName: policyName}}
		if _, err := bindings.Apply(ctx, policyName, object(version.WithKind("MutatingAdmissionPolicyBinding"), binding), options); err != nil {
			return err
		}
	} else if err := bindings.Delete(ctx, policyName, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// awaitImage waits until new pods get that image. The API server picks policies up on a timer, so only a dry run shows when.
func awaitImage(ctx context.Context, c *cluster.Cluster, want string) error {
	probe := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: probeName}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: probeName}}}}
	var last error
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		var pod *corev1.Pod
		pod, last = c.Client.CoreV1().Pods(metav1.NamespaceDefault).Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return last == nil && pod.Spec.Containers[0].Image == want, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the switch of the stand-in image: %w", errors.Join(err, last))
	}
	return nil
}

// object gives a typed value the served API version. The versions differ in nothing else.
func object(kind schema.GroupVersionKind, typed runtime.Object) *unstructured.Unstructured {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	u := &unstructured.Unstructured{Object: fields}
	u.SetGroupVersionKind(kind)
	u.SetName(policyName)
	return u
}

func policy(image string) *admission.MutatingAdmissionPolicy {
	return &admission.MutatingAdmissionPolicy{Spec: admission.MutatingAdmissionPolicySpec{
		FailurePolicy:      new(admission.Fail),
		ReinvocationPolicy: admissionv1.NeverReinvocationPolicy,
		MatchConstraints: &admission.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{"kube-system", "local-path-storage"}},
			}},
			ObjectSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: ExemptLabel, Operator: metav1.LabelSelectorOpDoesNotExist},
			}},
			ResourceRules: []admission.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}}},
		},
		// A dry run shows a pod as it would be without us, which Disguise relies on.
		MatchConditions: []admission.MatchCondition{{
			Name:       "real",
			Expression: fmt.Sprintf("!(has(request.dryRun) && request.dryRun) || (has(request.name) && request.name == %q)", probeName),
		}},
		Mutations: []admission.Mutation{{PatchType: admission.PatchTypeJSONPatch, JSONPatch: &admission.JSONPatch{Expression: edits(image)}}},
	}}
}

// maxContainers bounds the indexes that the policy looks at: CEL before 1.33 cannot count.
const maxContainers = 32

// edits returns the CEL expression for the JSON patch that turns a pod into its stand-in.
func edits(image string) string {
	const finishes = `(has(object.metadata.ownerReferences) && object.metadata.ownerReferences.exists(o, o.kind == "Job")) ||
		(has(object.metadata.annotations) && "helm.sh/hook" in object.metadata.annotations)`
	var parts []string
	for _, field := range []string{"nodeSelector", "nodeName", "affinity", "topologySpreadConstraints", "schedulerName", "readinessGates"} {
		parts = append(parts, fmt.Sprintf(`(has(object.spec.%s) ? [JSONPatch{op: "remove", path: "/spec/%[1]s"}] : [])`, field))
	}
	parts = append(parts, containerEdits("containers", image, finishes)...)
	parts = append(parts, containerEdits("initContainers", image, "!has(C.restartPolicy)")...)
	// An update can change nothing but an image, which Terraform writes again whatever it means to change.
	var kept []string
	for _, list := range []string{"containers", "initContainers"} {
		kept = append(kept, edit(list, fmt.Sprintf("oldObject.spec.%s[i].image == %q", list, image), "add", "image", strconv.Quote(image)))
	}
	return fmt.Sprintf("request.operation == \"UPDATE\" ? (%s) : (%s)", strings.Join(kept, " +\n"), strings.Join(parts, " +\n"))
}

// edit returns the patches for one field, in those of a list's containers of which when is true. C is the container.
func edit(list, when, op, field, value string) string {
	var indexes []string
	for i := range maxContainers {
		indexes = append(indexes, strconv.Itoa(i))
	}
	if value != "" {
		value = ", value: " + value
	}
	container := strings.NewReplacer("C.", "object.spec."+list+"[i].")
	return fmt.Sprintf(
		`(has(object.spec.%s) ? [%s].filter(i, i < size(object.spec.%[1]s)).filter(i, %[3]s).map(i, JSONPatch{op: %q, path: "/spec/%[1]s/" + string(i) + "/%[5]s"%s}) : [])`,
		list, strings.Join(indexes, ","), container.Replace(when), op, field, container.Replace(value))
}

// containerEdits returns the patches for one list of containers.
func containerEdits(list, image, finishes string) []string {
	var parts []string
	change := func(when, op, field, value string) { parts = append(parts, edit(list, when, op, field, value)) }
	change("true", "add", "image", strconv.Quote(image))
	change("true", "add", "imagePullPolicy", `"IfNotPresent"`)
	change("true", "add", "command", fmt.Sprintf(`(%s) ? ["true"] : ["sh", "-c", %q]`, finishes, Idle))
	for _, field := range []string{"args", "resources", "ports", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe"} {
		change("has(C."+field+")", "remove", field, "")
	}
	// The real image names a user other than root, and ours does not.
	const userless = `!C.?securityContext.?runAsUser.hasValue() && !object.spec.?securityContext.?runAsUser.hasValue() &&
		C.?securityContext.?runAsNonRoot.orValue(object.spec.?securityContext.?runAsNonRoot.orValue(false))`
	change(userless+" && has(C.securityContext)", "add", "securityContext/runAsUser", "1000")
	change(userless+" && !has(C.securityContext)", "add", "securityContext", `{"runAsUser": 1000}`)
	return parts
}
