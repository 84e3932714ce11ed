package standin

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestDisguiseShowsABuildItsOwnPod(t *testing.T) {
	const pods = "/api/v1/namespaces/ns/pods"
	pod := func(name, spec string) string {
		return `{"kind":"Pod","metadata":{"namespace":"ns","name":"` + name + `"},"spec":` + spec + `}`
	}
	asked := pod("own", `{"nodeSelector":{"gpu":"yes"},"containers":[{"image":"real"}]}`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			w.WriteHeader(http.StatusCreated)
			if string(body) != asked {
				t.Errorf("the request became %s", body)
			}
		}
		answer := asked
		if !r.URL.Query().Has("dryRun") {
			name := "own"
			if strings.HasSuffix(r.URL.Path, "other") {
				name = "other"
			}
			answer = pod(name, `{"nodeName":"node","containers":[{"image":"small"}]}`)
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()
	client := http.Client{Transport: &Disguise{Next: server.Client().Transport}}
	for _, c := range []struct{ method, path, body, want string }{
		{http.MethodPost, "", asked, "real yes node"}, {http.MethodGet, "/own", "", "real yes node"}, {http.MethodGet, "/other", "", "small  node"},
	} {
		req, _ := http.NewRequestWithContext(t.Context(), c.method, server.URL+pods+c.path, strings.NewReader(c.body))
		resp, err := client.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		var got corev1.Pod
		if err := json.NewDecoder(resp.Body).Decode(&got); err != nil {
			t.Fatal(err)
		}
		_ = resp.Body.Close()
		if got.Spec.Containers[0].Image+" "+got.Spec.NodeSelector["gpu"]+" "+got.Spec.NodeName != c.want {
			t.Errorf("%s %s: got %+v", c.method, c.path, got.Spec)
		}
	}
}

func TestUnexercised(t *testing.T) {
	spec := func() corev1.PodSpec {
		return corev1.PodSpec{
			Containers:     []corev1.Container{{Name: "dev", Image: "a", Env: []corev1.EnvVar{{Name: "CODER_AGENT_TOKEN"}, {Name: "KEY"}}}},
			InitContainers: []corev1.Container{{Name: "init", VolumeMounts: []corev1.VolumeMount{{MountPath: "/cache", SubPath: "cache"}}}},
		}
	}
	for want, change := range map[string]func(*corev1.PodSpec){
		"": func(s *corev1.PodSpec) {
			s.Containers[0].Env[0].Value, s.Containers[0].VolumeMounts = "new", s.InitContainers[0].VolumeMounts
		},
		"container dev: the image changed from a to b, and perhaps its user with it": func(s *corev1.PodSpec) { s.Containers[0].Image = "b" },

		"container dev: the command changed":               func(s *corev1.PodSpec) { s.Containers[0].Args = []string{"secret"} },
		"container dev: the environment changed (KEY)":     func(s *corev1.PodSpec) { s.Containers[0].Env[1].Value = "secret" },
		"container dev: the environment changed (envFrom)": func(s *corev1.PodSpec) { s.Containers[0].EnvFrom = []corev1.EnvFromSource{{}} },
		"container dev: the working folder changed":        func(s *corev1.PodSpec) { s.Containers[0].WorkingDir = "/home" },
		"container dev: a lifecycle hook changed":          func(s *corev1.PodSpec) { s.Containers[0].Lifecycle = &corev1.Lifecycle{} },
		"container dev: a probe changed":                   func(s *corev1.PodSpec) { s.Containers[0].StartupProbe = &corev1.Probe{} },
		"container other: new, with the image a":           func(s *corev1.PodSpec) { s.Containers[0].Name = "other" },
		"init container init: removed":                     func(s *corev1.PodSpec) { s.InitContainers = nil },
		"init container init: its mounts changed":          func(s *corev1.PodSpec) { s.InitContainers[0].VolumeMounts[0].SubPath = "" },
	} {
		after := spec()
		change(&after)
		if got := strings.Join(Unexercised([]corev1.PodSpec{spec()}, []corev1.PodSpec{after}), "\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
