package e2e

import (
	"archive/tar"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/service"
)

func TestService(t *testing.T) {
	needWide(t)
	web := scenario.Service{
		Name: "web", Image: engineBusybox(t), Port: 8080, Ready: "/index.html",
		Command: []string{"/bin/busybox", "sh", "-c", `echo "$GREETING" >index.html && exec /bin/busybox httpd -f -p 8080`},
		Env:     map[string]string{"GREETING": "hello"},
	}

	t.Run("in a scenario", func(t *testing.T) {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"main.tf": `
variable "server" {
  type = string
  validation {
    condition     = can(regex("^127.0.0.1:[0-9]+$", var.server))
    error_message = "This is no address on loopback."
  }
}
resource "terraform_data" "server" { input = var.server }`,
			"scenario.yaml": `
version: 1
services: [{name: web, image: "` + web.Image + `", port: 8080, command: [/bin/busybox, httpd, -f, -p, "8080"]}]
revisions: [{name: only, path: ., vars: {server: "${{ service.web }}"}}]
histories:
  - name: served
    steps:
      - exec: {service: web, command: [/bin/busybox, cat, /proc/1/cmdline], output: httpd}
      - {start: only, expect: {plan: {terraform_data.server: create}}}`,
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if output, exit := runCLI(t, nil, "run", dir); exit != 0 {
			t.Errorf("exit %d:\n%s", exit, output)
		}
		if left := dockerOutput(t, "ps", "--all", "--quiet", "--filter", "ancestor="+web.Image); left != "" {
			t.Errorf("the run left its service behind: %s", left)
		}
	})

	// With a state folder of their own, these are out of the reach of other tests' sweeps.
	t.Setenv("STAYPUT_HOME", t.TempDir())

	t.Run("served until swept", func(t *testing.T) {
		s, err := service.Start(t.Context(), web, "run1")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := s.Close(); err != nil {
				t.Error(err)
			}
		})
		id := dockerOutput(t, "ps", "--quiet", "--filter", "ancestor="+web.Image)
		if got := dockerOutput(t, "port", id); got != "8080/tcp -> "+s.Address || !strings.HasPrefix(s.Address, "127.0.0.1:") {
			t.Errorf("the address is %s, and the engine publishes %q", s.Address, got)
		}
		output, exit, err := s.Exec(t.Context(), []string{"/bin/busybox", "sh", "-c", "echo out; echo err >&2; exit 7"})
		if err != nil || exit != 7 || !strings.Contains(output, "out\n") || !strings.Contains(output, "err\n") {
			t.Errorf("Exec gave %q, %d, %v", output, exit, err)
		}
		for _, sweep := range []struct {
			name, home string
			alive      bool
			want       string
		}{
			{"another user's", t.TempDir(), false, "hello\n"},
			{"while the run lives", config.Home(), true, "hello\n"},
			{"after its end", config.Home(), false, ""},
		} {
			t.Setenv("STAYPUT_HOME", sweep.home)
			if err := service.Sweep(t.Context(), func(run string) bool { return sweep.alive && run == "run1" }); err != nil {
				t.Fatal(err)
			}
			if got := servedAt(s.Address); got != sweep.want {
				t.Errorf("after a sweep (%s), the service answers %q, want %q", sweep.name, got, sweep.want)
			}
		}
	})

	t.Run("failures are explained", func(t *testing.T) {
		registry := httptest.NewServer(http.NotFoundHandler())
		defer registry.Close()
		absent, crashing := web, web
		absent.Image = registry.Listener.Addr().String() + "/absent:1"
		crashing.Command = []string{"/bin/busybox", "sh", "-c", "echo no database; exit 3"}
		for want, s := range map[string]scenario.Service{
			"is not on this machine and cannot be pulled":                        absent,
			"exited with 3 before it was ready; its log ends with:\nno database": crashing,
		} {
			if _, err := service.Start(t.Context(), s, "run2"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		if left := dockerOutput(t, "ps", "--all", "--quiet", "--filter", "ancestor="+web.Image); left != "" {
			t.Errorf("a failed start left a container behind: %s", left)
		}
	})
}

// servedAt returns a web server's first page, or "" if there is no server.
func servedAt(address string) string {
	response, err := http.Get("http://" + address)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

// engineBusybox makes an image for this test alone. Without a registry, the only busybox in the engine is the node image's.
func engineBusybox(t *testing.T) string {
	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	origin := cfg.NodeImage
	if cfg.HelperImage == config.DefaultHelperImage {
		origin = cfg.HelperImage
	}
	source := dockerOutput(t, "create", origin)
	defer dockerOutput(t, "rm", "--volumes", source)
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "bin"), 0o755); err != nil {
		t.Fatal(err)
	}
	dockerOutput(t, "cp", "--follow-link", source+":/bin/busybox", filepath.Join(root, "bin", "busybox"))
	archive, err := os.Create(filepath.Join(t.TempDir(), "image.tar"))
	if err != nil {
		t.Fatal(err)
	}
	files := tar.NewWriter(archive)
	if err := errors.Join(files.AddFS(os.DirFS(root)), files.Close(), archive.Close()); err != nil {
		t.Fatal(err)
	}
	image := fmt.Sprintf("stayput.local/service-test:%s", rand.Text()[:8])
	dockerOutput(t, "import", archive.Name(), image)
	t.Cleanup(func() { dockerOutput(t, "rmi", image) })
	return image
}

func dockerOutput(t *testing.T, args ...string) string {
	t.Helper()
	var complaint strings.Builder
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), "docker", args...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("docker %s: %v: %s", args[0], err, &complaint)
	}
	return strings.TrimSpace(string(output))
}
