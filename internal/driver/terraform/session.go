package terraform

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/stayput-project/stayput/internal/process"
)

// session is the tool in one folder, with one environment.
type session struct {
	tool tool
	dir  string
	env  []string
}

var crashed = regexp.MustCompile(`(TERRAFORM|OPENTOFU) CRASH|(?m)^(panic|fatal error): `)

func (s session) run(ctx context.Context, args ...string) (process.Output, error) {
	out, err := process.Run(ctx, process.Command{Path: s.tool.path, Args: args, Env: s.env, Dir: s.dir})
	if err == nil && out.ExitCode != 0 && crashed.Match(out.Stderr) {
		err = fmt.Errorf("%s %s crashed: %s", s.tool.name, args[0], process.Cut(string(out.Stderr), maxMessage))
	}
	return out, err
}

// maxSocketFolder leaves room for a socket's name in the 104 bytes that its path may have.
const maxSocketFolder = 80

// baseEnvironment is that of the tool and of the providers, with a private HOME, for a process that runs in dir.
func baseEnvironment(home, dir string) []string {
	env := process.Environment(home)
	if tmp := filepath.Join(home, "tmp"); len(tmp) > maxSocketFolder {
		if rel, err := filepath.Rel(dir, tmp); err == nil && len(rel) < len(tmp) {
			env = append(env, "TMPDIR="+rel)
		}
	}
	return append(env,
		// Providers without a block, and those whose block names no cluster, find the gate here.
		"KUBE_CONFIG_PATH="+kubeconfigIn(home), "KUBECONFIG="+kubeconfigIn(home),
		// These programs are short-lived, and would spend much of their time on collecting garbage and on logs that nobody reads.
		"GOGC=400", "TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off", "TF_LOG_SDK_MUX=off", "TF_LOG_SDK_HELPER_SCHEMA=off",
	)
}

func kubeconfigIn(home string) string { return filepath.Join(home, ".kube", "config") }

func (r *Revision) environment(home, dir string) []string {
	return append(baseEnvironment(home, dir),
		"TF_CLI_CONFIG_FILE="+r.cliConfig(), "TF_IN_AUTOMATION=1", "CHECKPOINT_DISABLE=1",
		"TF_DISABLE_PLUGIN_TLS=1", // the providers' sockets lie in a folder that only the user can enter
	)
}
