package helm

import (
	"slices"
	"strings"
	"testing"
)

func TestSecretValues(t *testing.T) {
	found := slices.Concat(
		secretValues([]byte(`
auth: {rootPassword: secret-1, existingSecret: public-1, secretName: public-2, username: public-3}
env: [{name: API_TOKEN, value: secret-2}, {name: MODE, value: public-4}]
secrets: {smtp: secret-3}`)),
		secretAssignments(flag{name: "set", value: `a=public-5,db.password=secret-4\,x,b=public-6`}),
		secretAssignments(flag{name: "set-json", value: `db={"token": "secret-5"}`}),
		secretAssignments(flag{name: "set-literal", value: "apiKey=secret-6,y"}),
	)
	for _, want := range []string{"secret-1", "secret-2", "secret-3", "secret-4,x", "secret-5", "secret-6,y"} {
		if !slices.Contains(found, want) {
			t.Errorf("%s was missed", want)
		}
	}
	if strings.Contains(strings.Join(found, " "), "public") {
		t.Errorf("too much was taken: %q", found)
	}
}
