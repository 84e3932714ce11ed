package terraform

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/scenario"
)

func requiring(constraint string) string {
	return fmt.Sprintf("terraform {\n required_providers {\n kubernetes = { source = \"hashicorp/kubernetes\", version = %q }\n }\n}\n", constraint)
}

func locking(version string) string {
	return fmt.Sprintf("provider \"registry.terraform.io/hashicorp/kubernetes\" {\n version = %q\n hashes = [\"h1:%s=\"]\n}\n", version, strings.Repeat("A", 43))
}

func TestWhoseFaultAFailedPrepareIs(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		kind  error
		want  string
	}{
		"syntax":              {files{"root/main.tf": "\nresource {{"}, driver.ErrRevision, "root/main.tf:2: "},
		"not text":            {files{"root/main.tf": "# caf\xe9\n"}, driver.ErrRevision, "root/main.tf: line 1 is not UTF-8"},
		"no local module":     {files{"root/main.tf": `module "m" { source = "../gone" }`}, driver.ErrRevision, "root/main.tf:1: there is no module"},
		"duplicate":           {files{"root/main.tf": "locals { a = 1 }\nlocals { a = \"hunter2\" }"}, driver.ErrRevision, "root/main.tf line 2"},
		"lock and constraint": {files{"root/main.tf": requiring(">= 3"), "root/" + lockFile: locking("2.38.0")}, driver.ErrRevision, "does not match"},
		"locked version":      {files{"root/main.tf": requiring(">= 1"), "root/" + lockFile: locking("2.0.1")}, driver.ErrInput, "--provider kubernetes=VERSION"},
		"constraint":          {files{"root/main.tf": requiring("< 2")}, driver.ErrInput, "--provider kubernetes=VERSION"},
		"provider":            {files{"root/main.tf": `data "cloudinit_config" "x" {}`}, driver.ErrInput, "lacks hashicorp/cloudinit"},
		"tool version":        {files{"root/main.tf": `terraform { required_version = "< 1" }`}, driver.ErrInput, "--tool terraform@VERSION"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needMirror(t)
			_, err := fixture{files: c.files}.prepare(t)
			if !errors.Is(err, c.kind) || strings.Contains(err.Error(), "hunter2") {
				t.Fatalf("got %v", err)
			}
			contains(t, err.Error(), c.want)
		})
	}
}

func needMirror(t *testing.T) {
	t.Helper()
	if cfg, err := config.Load(); err == nil && cfg.ProviderMirror == "" {
		t.Skip("this is about a provider mirror, and the configuration has none")
	}
}

func TestProviderVersions(t *testing.T) {
	for name, f := range map[string]fixture{
		"locked":          {files: files{"root/main.tf": requiring(">= 2"), "root/" + lockFile: locking("2.38.0")}},
		"locked for tofu": {files: files{"root/main.tofu": requiring(">= 2"), "root/" + lockFile: locking("2.38.0")}},
		"pinned": {
			files: files{"root/main.tf": requiring(">= 3"), "root/" + lockFile: locking("3.1.0")},
			rev:   scenario.Revision{Providers: map[string]string{"kubernetes": "2.38.0", "unused": "1.0.0"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needMirror(t)
			d := f.ready(t).Describe()
			if diff := cmp.Diff([]driver.Version{{Name: "hashicorp/kubernetes", Version: "2.38.0"}}, d.Versions[1:]); diff != "" {
				t.Error(diff)
			}
			if said := strings.Contains(fmt.Sprint(d.Assumed), "checksums are not"); said != (name == "locked") {
				t.Errorf("assumed: %q", d.Assumed)
			}
		})
	}
}

func TestAMissingToolIsNotTheRevisionsFault(t *testing.T) {
	var asked string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = r.URL.Path
		http.NotFound(w, r)
	}))
	defer site.Close()
	releasesURL = site.URL
	defer func() { releasesURL = "" }()
	f := only("")
	f.rev.Tool = "terraform@0.1.2"
	r, err := f.load(t)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("STAYPUT_HOME", t.TempDir())
	if err := r.Prepare(t.Context()); !errors.Is(err, config.ErrToolMissing) || asked != "/terraform/0.1.2/index.json" {
		t.Fatalf("got %v after asking for %q", err, asked)
	}
}
