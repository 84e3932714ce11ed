// Package manifests is the driver for plain YAML and Kustomize, applied and pruned as a GitOps controller would.
package manifests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/driver/gitops"
	"github.com/stayput-project/stayput/internal/driver/kubeplan"
	"github.com/stayput-project/stayput/internal/manifest"
	"github.com/stayput-project/stayput/internal/object"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/source"
	"github.com/stayput-project/stayput/internal/textfile"
)

// Detect reports whether root is a kustomization, a manifest, or a folder that holds either. Ask other drivers first.
func Detect(root string) bool {
	hidden := func(rel string) bool { return strings.HasPrefix(path.Base(rel), ".") }
	err := source.Walk(root, hidden, func(rel string, info fs.FileInfo) error {
		switch name := filepath.Join(root, rel); {
		case info.IsDir() && isChart(name):
			return errChart
		case info.IsDir():
		case isKustomization(name):
			return fs.SkipAll
		case rel == "." || manifest.HasExtension(name):
			// One that cannot be read is claimed too, so that Load says what is wrong with it.
			if text, err := textfile.Read(name); err == nil && manifest.LooksLikeOne(text) || err != nil && manifest.HasExtension(name) {
				return fs.SkipAll
			}
		}
		return nil
	})
	return errors.Is(err, fs.SkipAll)
}

var errChart = errors.New("is a Helm chart; name the chart itself as the revision")

func isChart(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "Chart.yaml"))
	return err == nil
}

type revision struct {
	namespace   string
	entries     []*kubeplan.Entry
	description driver.Description
	// broken is why the files cannot be applied, if they cannot.
	broken *driver.Failure
}

// Load reads a revision's objects into memory, which is its private copy.
func Load(_ context.Context, rev scenario.Revision, tree *source.Tree, _ driver.Options) (driver.Revision, error) {
	if tree == nil {
		return nil, fmt.Errorf("%w: revision %s has no path", driver.ErrInput, rev.Name)
	}
	r := &revision{namespace: rev.Namespace, description: driver.Description{Claims: map[string]driver.Location{}}}
	docs, kustomized, err := read(tree.Dir)
	if err != nil {
		message := displayPaths(tree, err.Error())
		if errors.Is(err, errRefused) || errors.Is(err, errChart) {
			return nil, fmt.Errorf("%w: %s", driver.ErrInput, message)
		}
		r.broken = &driver.Failure{Message: message}
		if at := new(manifest.Error); errors.As(err, &at) {
			r.broken.Location = driver.Location{File: tree.Display(at.File), Line: at.Line}
		}
	}
	if kustomized {
		r.description.Versions = []driver.Version{{Name: "kustomize/api", Version: kustomizeVersion()}}
	}
	for _, doc := range docs {
		e := &kubeplan.Entry{Object: doc.Object, Location: driver.Location{File: tree.Display(doc.File), Line: doc.Line}}
		r.entries = append(r.entries, e)
		if doc.Object.GetKind() == "PersistentVolumeClaim" {
			r.description.Claims[object.Address(doc.Object)] = e.Location
		}
	}
	return r, nil
}

// displayPaths rewrites the paths in a message as the user knows them.
func displayPaths(tree *source.Tree, message string) string {
	if tree.Root != "" {
		message = strings.ReplaceAll(message, tree.Root+string(filepath.Separator), "")
	}
	return strings.ReplaceAll(message, tree.Dir, tree.Display(tree.Dir))
}

func (r *revision) Describe() driver.Description { return r.description }

func (r *revision) Prepare(context.Context) error {
	if r.broken != nil {
		return fmt.Errorf("%w: %s", driver.ErrRevision, r.broken.Message)
	}
	return nil
}

func (r *revision) Build(ctx context.Context, ws driver.Workspace, req driver.Request) (driver.Result, error) {
	if r.broken != nil {
		return driver.Result{Failure: new(*r.broken)}, nil
	}
	app := gitops.Application{Dialect: gitops.Either, Namespace: cmp.Or(ws.Expand(r.namespace), ws.Namespace), Entries: r.entries, Origin: "the manifests"}
	client, err := object.New(ws.REST, app.Namespace)
	if err != nil {
		return driver.Result{}, err
	}
	return app.Build(ctx, client, ws, req)
}

func (r *revision) Close() error { return nil }
