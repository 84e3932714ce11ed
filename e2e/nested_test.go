package e2e

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/nested"
	"github.com/stayput-project/stayput/internal/scenario"
)

// TestNestedOutlastsItsPod has a stand-in for the nested server: a pod that relays to the cluster's own.
func TestNestedOutlastsItsPod(t *testing.T) {
	needWide(t)
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load()
	ok(err)
	c := sharedCluster(t)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()

	core, create := c.Client.CoreV1(), metav1.CreateOptions{}
	name := "nested-" + strings.ToLower(rand.Text()[:8])
	meta := metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": name}}
	_, err = core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: meta}, create)
	ok(err)
	defer func() { ok(core.Namespaces().Delete(t.Context(), name, metav1.DeleteOptions{})) }()
	_, err = core.ServiceAccounts(name).Create(ctx, &corev1.ServiceAccount{ObjectMeta: meta}, create)
	ok(err)
	_, err = core.Services(name).Create(ctx, &corev1.Service{
		ObjectMeta: meta, Spec: corev1.ServiceSpec{Selector: meta.Labels, Ports: []corev1.ServicePort{{Port: 8443}}},
	}, create)
	ok(err)
	startRelay := func(pod string) {
		_, err := core.Pods(name).Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: pod, Labels: meta.Labels},
			Spec: corev1.PodSpec{ServiceAccountName: name, TerminationGracePeriodSeconds: new(int64(0)), Containers: []corev1.Container{{
				Name: "relay", Image: cfg.HelperImage, ImagePullPolicy: corev1.PullIfNotPresent,
				Command: []string{"nc", "-ll", "-p", "8443", "-e", "nc", "$(KUBERNETES_SERVICE_HOST)", "443"},
			}}},
		}, create)
		ok(err)
	}
	startRelay("first")

	token, err := core.ServiceAccounts(name).CreateToken(ctx, name, &authenticationv1.TokenRequest{}, create)
	ok(err)
	kubeconfig, err := clientcmd.Write(api.Config{
		Clusters:  map[string]*api.Cluster{"c": {Server: "https://unused.invalid", CertificateAuthorityData: c.REST.CAData}},
		AuthInfos: map[string]*api.AuthInfo{"u": {Token: token.Status.Token}},
		Contexts:  map[string]*api.Context{"x": {Cluster: "c", AuthInfo: "u"}},
	})
	ok(err)
	_, err = core.Secrets(name).Create(ctx, &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"config": kubeconfig}}, create)
	ok(err)

	connection, err := nested.Connect(ctx, c.REST, scenario.Nested{Name: "inner", Namespace: name, Secret: name, Service: name})
	ok(err)
	defer connection.Close()
	inner, err := kubernetes.NewForConfig(connection.REST)
	ok(err)

	ok(core.Pods(name).Delete(ctx, "first", metav1.DeleteOptions{}))
	startRelay("second")
	ok(connection.Ready(ctx))
	who, err := inner.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, create)
	ok(err)
	if user := who.Status.UserInfo.Username; !strings.HasSuffix(user, ":"+name) {
		t.Errorf("the connection acts as %s, and not with the Secret's credentials", user)
	}
}
