package terraform

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stayput-project/stayput/internal/driver/terraform/module"
	"github.com/stayput-project/stayput/internal/source"
	"github.com/stayput-project/stayput/internal/textfile"
)

// stage is the private copy of a revision. Each file lies under base at its absolute path, so relative paths hold.
type stage struct {
	tree       *source.Tree
	base, root string
	// top is the highest folder that the configuration reaches with "..".
	top string
	// copied are the folders that are copied whole. Beside them are only links, for reading.
	copied    []string
	tofu      bool
	keepState bool
}

// vendorDir, in the root, holds the modules from the mirror and from absolute paths.
const vendorDir = ".stayput-modules"

func newStage(tree *source.Tree, dir string, tofu bool, allow []string) (*stage, error) {
	base, err := filepath.Abs(filepath.Join(dir, "copy"))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(base, 0o700); err != nil {
		return nil, err
	}
	if base, err = filepath.EvalSymlinks(base); err != nil {
		return nil, err
	}
	root := filepath.Join(base, module.Folder(tree.Dir))
	return &stage{tree: tree, base: base, root: root, top: root, tofu: tofu, keepState: slices.Contains(allow, "terraform_remote_state")}, nil
}

// origin is the user's file that a path of the copy stands for.
func (s *stage) origin(path string) string {
	return filepath.Join("/", strings.TrimPrefix(path, s.base))
}

// display names a file of the copy for the user.
func (s *stage) display(path string) string {
	if rel, ok := strings.CutPrefix(path, filepath.Join(s.root, vendorDir)+"/"); ok {
		return strings.TrimPrefix(rel, absoluteDir)
	}
	return s.tree.Display(s.origin(path))
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// leftOut reports whether a file or folder is what the user's own runs have left, or is only for terraform test.
func (s *stage) leftOut(path string) bool {
	name := filepath.Base(path)
	if strings.HasSuffix(name, ".tfstate") && s.keepState && path != filepath.Join(s.root, stateFile) {
		return false
	}
	return slices.Contains([]string{".git", ".terraform", ".coder", vendorDir}, name) ||
		strings.Contains(name, ".tfstate") || strings.Contains(name, ".tftest.") || strings.Contains(name, ".tofutest.")
}

// copy copies the folder from to the place to. What is there already may have been edited, and stays.
func (s *stage) copy(from, to string) error {
	if s.isCopied(to) {
		if _, err := os.Stat(to); err == nil {
			return nil
		}
	}
	err := source.CopyDir(from, to, func(rel string) bool {
		target := filepath.Join(to, rel)
		return s.leftOut(target) || slices.Contains(s.copied, target) || filepath.Join(from, rel) == filepath.Dir(s.base)
	})
	s.copied = append(s.copied, to)
	s.reach(to)
	return err
}

func (s *stage) isCopied(path string) bool {
	return slices.ContainsFunc(s.copied, func(dir string) bool { return within(dir, path) })
}

// reach raises top until it holds path.
func (s *stage) reach(path string) {
	for !within(s.top, path) && s.top != s.base {
		s.top = filepath.Dir(s.top)
	}
}

// decode rewrites a file of the copy as UTF-8 with line feeds.
func decode(path string) ([]byte, error) {
	text, err := textfile.Read(path)
	if _, fromDisk := errors.AsType[*fs.PathError](err); fromDisk {
		return nil, err
	} else if err != nil {
		e := &module.SyntaxError{Message: strings.TrimPrefix(err.Error(), path+": ")}
		e.Range.Filename = path
		return nil, e
	}
	return text, module.Overwrite(path, text)
}

// climbing matches the known start of a path that leaves its folder.
var climbing = regexp.MustCompile(`(?:^|["/])(\.\.(?:/[^"$\n]*|"|$))`)

// notice makes room for the paths in a text that start at dir, or at the root, and lead out of the copy.
func (s *stage) notice(dir, text string) error {
	for _, match := range climbing.FindAllStringSubmatch(text, -1) {
		rel := path.Clean(strings.TrimSuffix(match[1], `"`))
		for _, from := range []string{dir, s.root} {
			target := filepath.Join(from, rel)
			s.reach(filepath.Join(from, strings.Repeat("../", strings.Count(rel+"/", "../"))))
			// Helm writes into a chart whose dependencies it updates, so a link will not do.
			if _, err := os.Stat(filepath.Join(s.origin(target), "Chart.yaml")); err == nil && within(s.base, target) {
				if err := s.copy(s.origin(target), target); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// linkSurroundings links what lies beside the copied folders, for file("../x"). It comes after the last copy and edit.
func (s *stage) linkSurroundings(dir string) error {
	if s.isCopied(dir) {
		return nil
	}
	entries, _ := os.ReadDir(s.origin(dir)) // what the user cannot list, their builds cannot either
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Lstat(path)
		switch {
		case s.leftOut(path):
			continue
		case err != nil:
			err = os.Symlink(s.origin(path), path)
		case info.IsDir():
			err = s.linkSurroundings(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// linkInto makes dir look like top, and returns the root in it. Only the folders on the way there are real.
func (s *stage) linkInto(dir string) (string, error) {
	for from := s.top; ; {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
		next, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(s.root, from), "/"), "/")
		entries, err := os.ReadDir(from)
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			if name := entry.Name(); name != next && name != ".coder" {
				if err := os.Symlink(filepath.Join(from, name), filepath.Join(dir, name)); err != nil {
					return "", err
				}
			}
		}
		if next == "" {
			return dir, nil
		}
		from, dir = filepath.Join(from, next), filepath.Join(dir, next)
	}
}
