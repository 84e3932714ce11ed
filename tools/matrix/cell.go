package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/config"
	"github.com/stayput-project/stayput/internal/scenario"
)

// shards is how many jobs share each cell of the nightly run.
const shards = 2

var (
	nightlyImages = []string{
		"kindest/node:v1.35.0@sha256:452d707d4862f52530247495d180205e029056831160e22870e37e3f6c1ac31f",
		config.DefaultNodeImage,
	}
	toolchains = []toolchain{
		{"terraform", "3.1.0"}, {"terraform", "2.38.0"}, {"tofu", "3.1.0"}, {"tofu", "2.38.0"}, {"helm@4", ""}, {"helm@3", ""},
	}
	storages = []scenario.Profile{scenario.LocalPath, scenario.LonghornStandIn}
)

// toolchain is a value of --tool, with the version of the kubernetes provider if it uses one.
type toolchain struct{ tool, provider string }

// cell is one combination of everything that varies.
type cell struct {
	image string
	toolchain
	storage scenario.Profile
}

func cellsOn(images ...string) []cell {
	var cells []cell
	for _, image := range images {
		for _, tools := range toolchains {
			for _, storage := range storages {
				cells = append(cells, cell{image, tools, storage})
			}
		}
	}
	return cells
}

// kubernetesOf returns a node image's tag.
func kubernetesOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	return name[strings.LastIndex(name, ":")+1:]
}

// name suits a file and a job.
func (c cell) name() string {
	parts := []string{kubernetesOf(c.image), strings.ReplaceAll(c.tool, "@", ""), c.provider, string(c.storage)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "_")
}

// command returns the arguments that run, in this cell, those of the scenarios whose driver it varies.
func (c cell) command(scenarios []*scenario.Scenario) ([]string, error) {
	args := []string{"run", "--node-image", c.image, "--tool", c.tool, "--storage", string(c.storage)}
	drivers := []scenario.Driver{scenario.Helm, scenario.Manifests}
	if c.provider != "" {
		args = append(args, "--provider", "kubernetes="+c.provider)
		drivers = []scenario.Driver{scenario.Terraform, scenario.Coder}
	}
	if c.lacksStandIn() {
		args = append(args, "--stand-in=false")
	}
	flags := len(args)
	for _, s := range scenarios {
		if c.suits(s) && (s.Driver == "" || slices.Contains(drivers, s.Driver)) {
			args = append(args, s.File)
		}
	}
	if len(args) == flags {
		return nil, fmt.Errorf("no scenario suits the cell %s", c.name())
	}
	return args, nil
}

// lacksStandIn reports whether the cell has Coder templates, on a Kubernetes too old for their stand-in image.
func (c cell) lacksStandIn() bool { return c.provider != "" && cluster.LacksPolicies(c.image) }

// suits leaves out a scenario that names other storage, or another tool or provider, since what it expects may hang on that.
func (c cell) suits(s *scenario.Scenario) bool {
	name, _, _ := strings.Cut(c.tool, "@")
	other := func(r scenario.Revision) bool {
		provider := cmp.Or(r.Providers["kubernetes"], r.Providers["hashicorp/kubernetes"], c.provider)
		return !slices.Contains([]string{"", name, c.tool}, r.Tool) || provider != c.provider
	}
	return cmp.Or(s.Storage.Profile, c.storage) == c.storage && !slices.ContainsFunc(s.Revisions, other)
}
