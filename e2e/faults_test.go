package e2e

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stayput-project/stayput/internal/report"
)

var throwaway = []string{"STAYPUT_WARM=off"}

// blamesNobody checks that a fault of ours was not laid at the revision's door.
func (r result) blamesNobody() {
	r.t.Helper()
	for _, h := range r.Histories {
		if len(h.Findings) > 0 || h.Verdict != report.Inconclusive {
			r.t.Errorf("%s is %s, with %d findings\n%s", h.Name, h.Verdict, len(h.Findings), r.text)
		}
	}
}

func TestAKilledNodeIsInconclusive(t *testing.T) {
	slow(t)
	r := startCheck(t, throwaway, homeVolume+"/old", homeVolume+"/step1", "--history", "migrated")
	r.await("stop old")
	dockerOutput(t, "kill", r.node())
	r.finish(3).blamesNobody()
	if r.leftNothing(); exists(r.node()) {
		t.Error("the node is left")
	}
}

func TestAnAbsentEngineIsInconclusive(t *testing.T) {
	t.Parallel()
	r := startCheck(t, append(throwaway, "DOCKER_HOST=unix://"+filepath.Join(t.TempDir(), "none")), plain, plain)
	r.finish(3).says("Docker")
	r.leftNothing()
}

// An engine that goes takes its socket and its containers along. The check gets a socket of its own to lose.
func TestAnEngineThatGoesIsInconclusive(t *testing.T) {
	long(t)
	engine := strings.TrimPrefix(strings.TrimSpace(dockerOutput(t, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}")), "unix://")
	socket, err := net.Listen("unix", filepath.Join(shortTempDir(t), "engine"))
	if err != nil {
		t.Fatal(err)
	}
	go relay(socket, engine)
	r := startCheck(t, append(throwaway, "DOCKER_HOST=unix://"+socket.Addr().String()), homeVolume+"/old", homeVolume+"/step1", "--history", "migrated")
	r.await("stop old")
	_ = socket.Close()
	dockerOutput(t, "kill", r.node())
	r.finish(3).blamesNobody()
	if out, exit := runCLI(t, throwaway, "cluster", "down"); exit != 0 || exists(r.node()) {
		t.Errorf("cluster down left the node\n%s", out)
	}
}

func relay(socket net.Listener, engine string) {
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.(*net.UnixConn).CloseWrite()
	}
	for {
		client, err := socket.Accept()
		if err != nil {
			return
		}
		if server, err := net.Dial("unix", engine); err == nil {
			go pass(client, server)
			go pass(server, client)
		}
	}
}

func TestAFullDiskIsInconclusive(t *testing.T) {
	slow(t)
	disk := shortTempDir(t)
	asRoot := func(args ...string) {
		if os.Geteuid() != 0 {
			args = append([]string{"sudo", "-n"}, args...)
		}
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	asRoot("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk)
	t.Cleanup(func() { asRoot("umount", "-l", disk) })
	r := startCheckIn(t, disk, nil, homeVolume+"/old", homeVolume+"/step1", "--history", "migrated")
	r.await("stop old")
	filler, err := os.Create(filepath.Join(disk, "filler"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = filler.Close() }()
	// What a build frees is taken at once.
	eventually(t, "the check ends", func() bool {
		_, _ = filler.Write(make([]byte, 16<<20))
		return len(r.processes()) == 0
	})
	got := r.finish(3)
	got.blamesNobody()
	got.says("no space left")
}

// waitingTemplate is the old template with a resource that takes that long to create.
func waitingTemplate(t *testing.T, duration string) string {
	t.Helper()
	const agent = `resource "coder_agent"`
	return edited(t, homeVolume+"/old", agent, "resource \"time_sleep\" \"long\" {\n  create_duration = \""+duration+"\"\n}\n\n"+agent)
}

func TestACrashedProviderIsInconclusive(t *testing.T) {
	slow(t)
	waits := waitingTemplate(t, "2m")
	r := startCheck(t, nil, homeVolume+"/old", waits, "--history", "running")
	r.await("start new")
	eventually(t, "the check ends", func() bool {
		processes := r.processes()
		for pid, line := range processes {
			if strings.Contains(line, "terraform-provider-time") {
				_ = syscall.Kill(pid, syscall.SIGABRT)
			}
		}
		return len(processes) == 0
	})
	r.finish(3).blamesNobody()
	r.leftNothing()
}

func TestAStreamCutShortIsInconclusive(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	// The workload ends whatever else runs in its own container, and so every listing of its files.
	hostile := edited(t, plain, "sleep 86400 & wait", "while :; do kill -9 -1; usleep 20000; done")
	old, _ := filepath.Abs(plain)
	save(t, filepath.Join(dir, "scenario.yaml"), "version: 1\nbulk: {files: 200, kib: 256}\nhistories: [existing]\n"+
		"revisions: [{name: old, path: '"+old+"'}, {name: new, path: '"+hostile+"'}]\n")
	path := filepath.Join(dir, "report.json")
	text, exit := runCLI(t, nil, "run", dir, "--json", path)
	readResult(t, path, text, exit, 3).blamesNobody()
}

func TestADeadlineFailsTheBuild(t *testing.T) {
	long(t)
	waits := waitingTemplate(t, "1h")
	check(t, 1, homeVolume+"/old", waits, "--history", "new", "--timeout", "20s").says("passed its deadline of 20s")
}
