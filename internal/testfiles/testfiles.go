// Package testfiles writes the files that a test needs.
package testfiles

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Write writes one file, and the folders that lead to it.
func Write(t testing.TB, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// Add writes files, given by their paths, under dir.
func Add(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		Write(t, filepath.Join(dir, name), content)
	}
}

// Folder returns a temporary folder with the files.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	Add(t, dir, files)
	return dir
}
