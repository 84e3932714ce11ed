package manifest

import (
	"strings"

	"github.com/stayput-project/stayput/internal/yamlfault"
)

// SyntaxError places and explains a YAML parser's error about text.
func SyntaxError(name string, text []byte, err error) *Error {
	line, message := yamlfault.Explain(text, err)
	if strings.HasPrefix(message, "invalid map key") || strings.HasPrefix(message, "unsupported map key") {
		message = "a key is not text; is this a template with {{ … }} that must be rendered first?"
	}
	return &Error{File: name, Line: line, Message: message}
}
