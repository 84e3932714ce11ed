package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Count writes "1 history" and "2 histories".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// some is Count, but empty for none.
func some(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return Count(n, noun)
}

// joinGiven joins the parts that are not empty.
func joinGiven(separator string, parts ...string) string {
	return strings.Join(given(parts), separator)
}

func given(parts []string) []string {
	return slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
}

// when returns text if the condition holds, and else nothing.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func duration(seconds float64) string {
	if seconds < 59.95 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	whole := int(math.Round(seconds))
	return fmt.Sprintf("%dm%02ds", whole/60, whole%60)
}

// nearby shortens the path of a file under the working folder.
func nearby(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
