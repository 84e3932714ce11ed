package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

func (b *bench) kindBinary() string { return filepath.Join(b.dir, "kind") }

// compileKind builds the command of the kind that stayput has as a library.
func (b *bench) compileKind(ctx context.Context) error {
	_, err := output(command(ctx, "go", "build", "-C", "../..", "-o", b.kindBinary(), "sigs.k8s.io/kind"))
	return err
}

// cold times the work on a throwaway cluster, and the start of a cluster by kind and by stayput.
func (b *bench) cold(ctx context.Context) {
	b.takeSettled(ctx, coldRun, func() (sample, error) { return b.check(ctx, "throwaway", []string{"STAYPUT_WARM=off"}) })

	name := fmt.Sprintf("bench-%d", os.Getpid())
	which := []string{"--name", name, "--kubeconfig", filepath.Join(b.dir, "kind.kubeconfig")}
	b.take(ctx, kindStart, func() (sample, error) {
		return measure(command(ctx, b.kindBinary(), append([]string{"create", "cluster", "--image", b.tools.NodeImage}, which...)...), b.dir)
	})
	if _, err := output(command(context.WithoutCancel(ctx), b.kindBinary(), append([]string{"delete", "cluster"}, which...)...)); err != nil {
		b.failed = append(b.failed, err)
	}

	env := []string{"STAYPUT_WARM=" + name}
	b.take(ctx, clusterStart, func() (sample, error) { return measure(b.stayputCommand(ctx, env, "cluster", "up"), b.dir) })
	if err := b.clusterDown(ctx, env); err != nil {
		b.failed = append(b.failed, err)
	}
}
