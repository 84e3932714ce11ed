// Package yamlfault places a YAML parser's error, and names the usual causes that the parser does not.
package yamlfault

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

var (
	errorPrefix   = regexp.MustCompile(`(?s)^.*?yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	indentedByTab = regexp.MustCompile(`(?m)^ *\t\s*[^#\s]`)
)

// causes are slips in a text. The parser's message holds the symptom, and its line is where the enclosing value begins.
// A slip that is nearby counts only beside that line, since further on it may be part of an embedded script.
var causes = []struct {
	symptom string
	nearby  bool
	pattern *regexp.Regexp
	advice  string
}{
	{"expected ','", false, regexp.MustCompile(`(?m)^[^#'"\n]*[\[{][^'"\n]*\$\{\{`), "inside [ ] or { }, put a text with ${{ }} in quotes"},
	{"control characters", false, regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f]`), "remove it, or write it as an escape in double quotes"},
	{"tab character", false, indentedByTab, "indent with spaces, not tabs"},
	{"", true, indentedByTab, "indent with spaces, not tabs"},
	{"", true, regexp.MustCompile("(?m)^```"), "remove the Markdown fence around the text"},
	{"", true, regexp.MustCompile(`(?m)^[ \t]*(//|/\*)`), "comments start with #"},
	{"", true, regexp.MustCompile(`\x{a0}`), noBreakSpace},
	{"", false, regexp.MustCompile(`(?m)(^ *-?|:)\x{a0}`), noBreakSpace},
}

const noBreakSpace = "this line has a no-break space, as in text copied from a web page; use a plain one"

// Explain splits a parser's error about text into a line, which starts at 1, and a message.
func Explain(text []byte, err error) (line int, message string) {
	lineAt := func(offset int) int { return bytes.Count(text[:max(offset, 0)], []byte("\n")) + 1 }
	line, message = 1, err.Error()
	if m := errorPrefix.FindStringSubmatch(message); m != nil {
		message = message[len(m[0]):]
		if n, err := strconv.Atoi(m[1]); err == nil {
			line = n
		}
	}
	if m := unknownAnchor.FindStringSubmatch(message); m != nil {
		return lineAt(bytes.Index(text, []byte("*"+m[1]))), message
	}
	// The parser may stumble only on the line after.
	start := 0
	for range line - 2 {
		start += bytes.IndexByte(text[start:], '\n') + 1
	}
	for _, cause := range causes {
		at := cause.pattern.FindIndex(text[start:])
		if at == nil || !strings.Contains(message, cause.symptom) {
			continue
		}
		if found := lineAt(start + at[0]); !cause.nearby || found <= line+1 {
			return found, message + "; " + cause.advice
		}
	}
	return line, message
}
