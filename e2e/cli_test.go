package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
)

// command returns a program in a process group of its own, which gets SIGTERM when the test ends, however it ends:
// at its -timeout, go test runs no clean-up. The group's leader is a shell that waits for its input to close.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	leader := exec.Command("/bin/sh", "-c", "trap '' INT TERM; read -r _; kill -s TERM 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = leash.Close()
		_ = leader.Wait()
	})
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	return cmd
}

// transcript collects a program's output, and can be read while it runs.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func startCLI(t *testing.T, env []string, args ...string) (*exec.Cmd, *transcript) {
	t.Helper()
	out := &transcript{}
	cmd := command(t, binary, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), out, out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd, out
}

// runCLI runs stayput with more environment, and returns all that it printed.
func runCLI(t *testing.T, env []string, args ...string) (output string, exit int) {
	t.Helper()
	cmd, out := startCLI(t, env, args...)
	_ = cmd.Wait() // the exit code tells
	return out.String(), cmd.ProcessState.ExitCode()
}
