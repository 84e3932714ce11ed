// Package state keeps what a driver's build leaves for the workspace's next one.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stayput-project/stayput/internal/driver"
)

// Read returns what Write last wrote under that name for the workspace, or else the zero value.
func Read[T any](ws driver.Workspace, name string) (T, error) {
	var state T
	text, err := os.ReadFile(filepath.Join(ws.Dir, driver.StateDir, name))
	if err == nil {
		err = json.Unmarshal(text, &state)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return state, fmt.Errorf("reading the workspace's %s: %w", name, err)
	}
	return state, nil
}

// Write keeps state for the workspace's next build.
func Write[T any](ws driver.Workspace, name string, state T) error {
	text, err := json.Marshal(state)
	dir := filepath.Join(ws.Dir, driver.StateDir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name), text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("writing the workspace's %s: %w", name, err)
	}
	return nil
}
