package source

import "regexp"

// login reaches to the last @ before the path, since a password may hold one.
var login = regexp.MustCompile(`//[^/\s]*@`)

// WithoutLogins removes the user and password from every address in a text.
func WithoutLogins(text string) string { return login.ReplaceAllString(text, "//") }
