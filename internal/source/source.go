// Package source finds a revision's files: in the user's folder, or in git at REF:PATH.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stayput-project/stayput/internal/scenario"
)

// Tree is a revision's files on disk. They may be the user's own, and must not be written to.
type Tree struct {
	// Dir is the absolute path of the revision's folder or file.
	Dir string
	// Root is the top of the repository, or of the tree taken from git. It is empty outside a repository.
	Root string
	// Commit is the git object that the files were taken from. It is empty for the user's own files.
	Commit string

	named string
}

// Open finds the files of rev. Those from git are written under scratchDir.
func Open(ctx context.Context, rev scenario.Revision, scratchDir string) (*Tree, error) {
	if rev.Path == "" {
		return nil, fmt.Errorf("revision %s has no path", rev.Name)
	}
	base, err := filepath.Abs(rev.Dir)
	if err != nil {
		return nil, err
	}
	local := rev.Path
	if !filepath.IsAbs(local) {
		local = filepath.Join(base, local)
	}
	resolved, err := filepath.EvalSymlinks(local)
	if err == nil {
		return &Tree{Dir: resolved, Root: repositoryRoot(resolved), named: rev.Path}, nil
	}
	if shown := WithoutLogins(rev.Path); shown != rev.Path && strings.Contains(rev.Path, "://") {
		return nil, fmt.Errorf("%s is an address, not a folder or git's REF:PATH; clone it, and name the folder", shown)
	}
	if ref, path, ok := cut(rev.Path); ok {
		tree, err := openGit(ctx, base, ref, path, scratchDir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", rev.Path, err)
		}
		return tree, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no such file or folder", rev.Path)
	}
	return nil, fmt.Errorf("%s: %w", rev.Path, err)
}

// cut splits at the first colon outside braces, since HEAD@{yesterday 10:00} is a ref.
func cut(text string) (ref, path string, ok bool) {
	if filepath.IsAbs(text) || strings.HasPrefix(text, ".") {
		return "", "", false
	}
	depth := 0
	for i, c := range text {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ':' && depth <= 0:
			return text[:i], text[i+1:], i > 0 && !strings.HasPrefix(text[i:], "://")
		}
	}
	return "", "", false
}

// Display names a file of the tree for the user: from the root of their repository, or else as they named it.
func (t *Tree) Display(path string) string {
	if t.Root != "" {
		if rel, err := filepath.Rel(t.Root, path); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
	}
	rel, err := filepath.Rel(t.Dir, path)
	if err != nil || t.named == "" {
		return path
	}
	return filepath.ToSlash(filepath.Join(t.named, rel))
}

func repositoryRoot(path string) string {
	for {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		}
		parent := filepath.Dir(path)
		if parent == path {
			return ""
		}
		path = parent
	}
}
