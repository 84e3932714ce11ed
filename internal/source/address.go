package source

import "regexp"

// login reaches to the last @ before the path, since a password may hold one.
// A password may also hold a slash, which shows in that what follows the colon is no port.
var login = regexp.MustCompile(`//(?:[^/\s]*@|[^/\s:@\[]+:\d*[^\d/\s][^\s@]*@)`)

// WithoutLogins removes the user and password from every address in a text.
func WithoutLogins(text string) string { return login.ReplaceAllString(text, "//") }
