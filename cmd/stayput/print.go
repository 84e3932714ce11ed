package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/stayput-project/stayput/internal/report"
)

// say prints text that may hold the user's names or a tool's words, so that no terminal or CI runner acts on it.
func say(w io.Writer, format string, args ...any) error {
	_, err := io.WriteString(w, report.Visible(fmt.Sprintf(format, args...)))
	return err
}

func printError(cmd *cobra.Command, err error) { _ = say(cmd.ErrOrStderr(), "stayput: %v\n", err) }
