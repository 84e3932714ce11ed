package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// CI runners obey a line of output that begins with ::, even after spaces, and ##[ anywhere in one.
var (
	commandLine = regexp.MustCompile(`(?m)^([\t\p{Zs}]*)::`)
	commandMark = regexp.MustCompile(`##(vso)?\[`)
)

// Visible returns text that no terminal or CI runner acts on. Line feeds and tabs stay.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case !unprintable(r):
			out.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	text = out.String()
	if strings.Contains(text, "::") {
		text = commandLine.ReplaceAllString(text, `$1\::`)
	}
	return commandMark.ReplaceAllString(text, `##$1\[`)
}

// unprintable reports whether r moves the cursor, reorders text, or is barred from XML.
func unprintable(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	return unicode.IsControl(r) || r == 0xfffe || r == 0xffff || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// OneLine is Visible, for places that hold a single line.
func OneLine(text string) string {
	lines := strings.Split(strings.TrimSpace(Visible(text)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(strings.ReplaceAll(line, "\t", " "))
	}
	return strings.Join(lines, " ")
}
