package terraform

import (
	"testing"

	"github.com/stayput-project/stayput/internal/process"
)

func TestAFailedDownloadShowsNoLogin(t *testing.T) {
	out := process.Output{Stderr: []byte("Error: Failed to download module\n\nCould not download from\n\"git::https://me:hunter2@git.test/m.git\"\n")}
	const want = `Failed to download module: Could not download from "git::https://git.test/m.git"`
	if got := new(Revision).errorText(out); got != want {
		t.Errorf("got %q", got)
	}
}
