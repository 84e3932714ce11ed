package scenario

import "regexp"

var placeholderSyntax = regexp.MustCompile(`\$\{\{\s*(.*?)\s*\}\}`)

// Fill replaces each placeholder by its value. One without a value stays, so that an error shows it.
func Fill(text string, value func(name string) string) string {
	return placeholderSyntax.ReplaceAllStringFunc(text, func(match string) string {
		if v := value(placeholderSyntax.FindStringSubmatch(match)[1]); v != "" {
			return v
		}
		return match
	})
}

// withoutPlaceholders puts a plain word for each placeholder, so that the rest of a text can be checked.
func withoutPlaceholders(text string) string { return placeholderSyntax.ReplaceAllString(text, "x") }
