package terraform

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/terraform/plan"
	"github.com/stayput-project/stayput/internal/process"
	"github.com/stayput-project/stayput/internal/scenario"
)

const everyChangeBefore = `
resource "terraform_data" "same" {}
resource "terraform_data" "updated" { input = { size = 1, name = "a" } }
resource "terraform_data" "replaced" { triggers_replace = "a" }
resource "terraform_data" "gone" {}
resource "terraform_data" "counted" { count = 2 }
resource "terraform_data" "forgotten" {}
resource "terraform_data" "here" {}
resource "random_id" "dropped" { byte_length = 1 }
`

const everyChangeAfter = `
resource "terraform_data" "same" {}
resource "terraform_data" "updated" { input = { size = 2.5, name = "a" } }
resource "terraform_data" "replaced" {
  triggers_replace = "b"
}
resource "terraform_data" "counted" { count = 1 }
resource "terraform_data" "created" { input = sensitive("hush-hush") }
resource "terraform_data" "there" {}
resource "terraform_data" "imported" {}
import {
  to = terraform_data.imported
  id = "x"
}
moved {
  from = terraform_data.here
  to   = terraform_data.there
}
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}
`

func TestEveryKindOfChange(t *testing.T) {
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			before, after := only(everyChangeBefore), only(everyChangeAfter)
			before.rev.Tool, after.rev.Tool = tool, tool
			ws, r := workspace(t), after.ready(t)
			succeed(t, before.ready(t), ws, start)
			untouched := state(t, ws)

			got := succeed(t, r, ws, planOnly)
			at := func(line int) driver.Location { return driver.Location{File: "root/main.tf", Line: line} }
			const gone = "is no longer in the configuration"
			for _, want := range []driver.Change{
				{Address: "terraform_data.same", Action: "no-op", Location: at(2)},
				{Address: "terraform_data.updated", Action: "update", Attributes: []string{"input.size"}, Location: at(3)},
				{
					Address: "terraform_data.replaced", Action: "replace", Attributes: []string{"triggers_replace"}, ForcedBy: []string{"triggers_replace"},
					Reason: "is replaced: triggers_replace cannot change in place", Location: at(5),
				},
				{Address: "terraform_data.gone", Action: "delete", Reason: gone},
				{Address: "random_id.dropped", Action: "delete", Reason: gone},
				{Address: "terraform_data.counted[1]", Action: "delete", Reason: "is left out by its count", Location: at(7)},
				{Address: "terraform_data.created", Action: "create", Location: at(8)},
				{Address: "terraform_data.there", Action: "no-op", Location: at(9)},
				{Address: "terraform_data.imported", Action: "no-op", Import: true, Location: at(10)},
				{Address: "terraform_data.forgotten", Action: "forget"},
			} {
				if diff := cmp.Diff(want, got[want.Address]); diff != "" {
					t.Errorf("%s (-want +got):\n%s", want.Address, diff)
				}
			}
			if state(t, ws) != untouched {
				t.Error("a plan changed the state")
			}
			readBothWays(t, r, ws)
			if want := map[string]string{"terraform_data.here": "terraform_data.there", "terraform_data.forgotten": ""}; !cmp.Equal(want, r.Describe().Moved) {
				t.Errorf("moved: %v", r.Describe().Moved)
			}

			result, err := r.Build(t.Context(), ws, start)
			if err != nil || result.Failure != nil || !slices.Contains(result.Secrets, "hush-hush") {
				t.Fatalf("%+v, %v", result, err)
			}
			// The first of these is not applied, and the second starts from the state that it has left.
			for range 2 {
				for address, c := range succeed(t, r, ws, start) {
					if c.Action != scenario.ActionNoOp || c.Import {
						t.Errorf("%s is still to %s", address, c.Action)
					}
				}
			}
			succeed(t, r, ws, driver.Request{Transition: driver.Destroy})
			if strings.Contains(state(t, ws), "terraform_data") {
				t.Error("destroy left something")
			}
		})
	}
}

// readBothWays checks that the last plan, read directly, is what the tool shows.
func readBothWays(t *testing.T, r *Revision, ws driver.Workspace) {
	t.Helper()
	base := filepath.Join(ws.Dir, "build")
	direct, err := plan.ReadFile(filepath.Join(base, "plan"))
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(base, "root")
	out, err := session{r.tool, dir, r.environment(filepath.Join(base, "home"), dir)}.run(t.Context(), "show", "-json", "../plan")
	if err != nil {
		t.Fatal(err)
	}
	shown, err := plan.FromJSON(out.Stdout)
	if err != nil {
		t.Fatal(err, string(out.Stderr))
	}
	if diff := cmp.Diff(r.changes(shown, start), r.changes(direct, start)); diff != "" {
		t.Errorf("-shown +direct:\n%s", diff)
	}
}

func TestAgreeNoticesAMisreadPlan(t *testing.T) {
	p := &plan.Plan{Changes: []plan.Change{{Address: "a.b", Action: scenario.ActionUpdate}, {Address: "a.c", Action: scenario.ActionNoOp}}}
	if !agree(p, transcript{planned: map[string][]string{"a.b": {"update"}, "data.a.d": {"read"}}}) {
		t.Error("the same plan differs")
	}
	if agree(p, transcript{planned: map[string][]string{"a.b": {"update"}, "a.c": {"delete"}}}) {
		t.Error("a deletion went unnoticed")
	}
}

func TestAFailedBuildKeepsItsPartialState(t *testing.T) {
	t.Parallel()
	r, ws := only(`
resource "terraform_data" "first" {}
resource "terraform_data" "second" {
  lifecycle {
    precondition {
      condition     = terraform_data.first.id == ""
      error_message = "It went wrong."
    }
  }
}`).ready(t), workspace(t)
	result, err := r.Build(t.Context(), ws, start)
	if err != nil || result.Failure == nil || result.Failure.Location != (driver.Location{File: "root/main.tf", Line: 6}) {
		t.Fatalf("%+v, %v", result.Failure, err)
	}
	contains(t, result.Failure.Message, "It went wrong.")
	contains(t, state(t, ws), `"first"`)
}

const claimInNamespace = `
variable "namespace" {}
resource "kubernetes_persistent_volume_claim_v1" "home" {
  metadata {
    name      = "home"
    namespace = var.namespace
  }
  spec {
    access_modes = ["ReadWriteOnce"]
    resources { requests = { storage = "1Gi" } }
  }
}`

func TestABuildUsesAProviderThatWasStartedAhead(t *testing.T) {
	t.Parallel()
	r, ws := only(claimInNamespace).ready(t), workspace(t)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if r.Warm(over); len(r.plugins.idle) != 0 {
		t.Fatal("a provider was started with no time to spare")
	}
	r.Warm(t.Context())
	ahead := slices.Clone(r.plugins.idle)
	apiServer(t, &ws, func(*http.Request) {})
	succeed(t, r, ws, driver.Request{Transition: driver.Start, PlanOnly: true})
	if len(ahead) != maxIdle() || !slices.Equal(r.plugins.idle, append(ahead[1:], ahead[0])) {
		t.Errorf("%v were started ahead, and %v are kept after the build", ahead, r.plugins.idle)
	}
}

func TestKeptProviders(t *testing.T) {
	t.Parallel()
	r := only(claimInNamespace).ready(t)
	var kept *plugin
	for _, name := range []string{"one", "two"} {
		ws := workspace(t)
		ws.Namespace = name
		paths := make(chan string, 10)
		apiServer(t, &ws, func(r *http.Request) { paths <- r.URL.Path })
		result, err := r.Build(t.Context(), ws, start)
		if err != nil || result.Failure == nil || result.Failure.Address != "kubernetes_persistent_volume_claim_v1.home" {
			t.Fatalf("%+v, %v", result.Failure, err)
		}
		if len(paths) != 1 || <-paths != "/api/v1/namespaces/"+name+"/persistentvolumeclaims" {
			t.Errorf("workspace %s did not reach its own gate alone", name)
		}
		if after := result.Plan[0].After; after == nil || after.Kind.Kind != claimKind || after.Namespace != name || after.Name != "home" {
			t.Errorf("the plan names %+v", after)
		}
		if len(r.plugins.idle) != 1 || kept != nil && kept != r.plugins.idle[0] {
			t.Fatal("the provider was not kept")
		}
		kept = r.plugins.idle[0]
	}

	t.Run("a crash is no failure of the revision", func(t *testing.T) {
		ws := workspace(t)
		apiServer(t, &ws, func(*http.Request) { kept.process.Kill() })
		if result, err := r.Build(t.Context(), ws, start); err == nil || errors.Is(err, driver.ErrInput) || result.Failure != nil {
			t.Fatalf("%+v, %v", result.Failure, err)
		}
	})
	for _, serial := range []bool{false, true} {
		t.Run(fmt.Sprint("a killed build stops writing, serial ", serial), func(t *testing.T) {
			ws := workspace(t)
			ctx, kill := context.WithCancel(t.Context())
			var hangUp sync.WaitGroup
			hangUp.Add(1)
			apiServer(t, &ws, func(r *http.Request) {
				defer hangUp.Done()
				_, _ = io.Copy(io.Discard, r.Body)
				kill()
				<-r.Context().Done()
			})
			result, err := r.Build(ctx, ws, driver.Request{Transition: driver.Start, Serial: serial})
			if !errors.Is(err, context.Canceled) || result.Failure != nil || len(result.Plan) != 1 || len(r.plugins.idle) != 0 {
				t.Fatalf("%+v, %v", result, err)
			}
			hangUp.Wait()
		})
	}
}

func TestAToolKilledByAnotherIsAnError(t *testing.T) {
	t.Parallel()
	f := only(`resource "terraform_data" "x" {
  provisioner "local-exec" { command = "kill -s KILL $PPID" }
}`)
	f.allow = []string{"local-exec"}
	if result, err := f.ready(t).Build(t.Context(), workspace(t), start); !errors.Is(err, process.ErrSignalled) || result.Failure != nil {
		t.Fatalf("%+v, %v", result.Failure, err)
	}
}

func TestFaultsAreToldFromFailures(t *testing.T) {
	for text, want := range map[string]bool{
		"Failed to write plan file: write plan: no space left on device":             true,
		"could not download chart: dial tcp: lookup charts.test: no such host":       true,
		`failed calling webhook "x": dial tcp 10.0.0.1:443: connect: refused`:        false,
		`persistentvolumeclaims "home" already exists`:                               false,
		"Move Resource State Not Supported: The resource type does not support this": false,
	} {
		if isFault(text) != want {
			t.Errorf("isFault(%q) is not %v", text, want)
		}
	}
}

func TestImport(t *testing.T) {
	t.Parallel()
	r, ws := only(`resource "terraform_data" "x" {}`).ready(t), workspace(t)
	if result, err := r.Import(t.Context(), ws, "terraform_data.x", "the-id"); err != nil || result.Failure != nil {
		t.Fatalf("%+v, %v", result, err)
	}
	contains(t, state(t, ws), "the-id")
	if result, err := r.Import(t.Context(), ws, "terraform_data.absent", "id"); err != nil || result.Failure == nil {
		t.Fatalf("%+v, %v", result, err)
	}
}

func TestFilesAndModulesAroundTheRoot(t *testing.T) {
	t.Parallel()
	f := fixture{files: files{
		"root/main.tf": "\xef\xbb\xbf" + strings.ReplaceAll(`
module "near" { source = "../modules/near" }
module "far" {
  source  = "registry.test/acme/far/any"
  version = "~> 1.0"
}
resource "terraform_data" "x" { input = [file("${path.module}/own.txt"), file("../shared/a.txt"), module.near.text, module.far.text] }
`, "\n", "\r\n"),
		"root/own.txt":           "own-text",
		"root/terraform.tfstate": "the user's own, which is no JSON",
		"root/.terraform/junk":   "",
		"shared/a.txt":           "shared-text",
		"modules/near/main.tf":   `output "text" { value = file("${path.module}/../near.txt") }`,
		"modules/near.txt":       "near-text",

		"mirror/registry.test/acme/far/any/1.2.0/main.tf": `
module "inner" { source = "registry.test/acme/inner/any//sub" }
output "text" { value = "far-1.2-${module.inner.text}" }`,
		"mirror/registry.test/acme/far/any/2.0.0/main.tf":            `output "text" { value = "too new" }`,
		"mirror/registry.test/acme/inner/any/0.1.0/sub/main.tf.json": `{"output": {"text": {"value": "inner"}}}`,
	}}
	r, ws := f.ready(t), workspace(t)
	succeed(t, r, ws, start)
	contains(t, state(t, ws), "own-text", "shared-text", "near-text", "far-1.2-inner")
	contains(t, fmt.Sprint(r.Describe().Versions), "{module registry.test/acme/far/any 1.2.0}", "{terraform ")
	if entries, _ := os.ReadDir(filepath.Dir(r.stage.tree.Dir)); len(entries) != 4 {
		t.Errorf("the user's folder now has %v", entries)
	}
}
