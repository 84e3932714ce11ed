package runner

import (
	"encoding/base64"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/stayput-project/stayput/internal/report"
	"github.com/stayput-project/stayput/internal/source"
)

// minSecret is the shortest secret that is hunted down. Shorter ones would take innocent words with them.
const minSecret = 4

func (n *notes) addSecrets(secrets ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.secrets == nil {
		n.secrets = map[string]bool{}
	}
	for _, secret := range secrets {
		if len(secret) < minSecret || secret == "true" || secret == "false" {
			continue
		}
		quoted := strconv.Quote(secret)
		for _, form := range []string{
			secret, quoted[1 : len(quoted)-1], strings.Join(strings.Fields(secret), " "),
			base64.StdEncoding.EncodeToString([]byte(secret)), url.QueryEscape(secret),
		} {
			if len(form) >= minSecret {
				n.secrets[form] = true
			}
		}
	}
}

// contractFields hold stayput's own words, which programs rely on and a secret may happen to equal.
var contractFields = map[reflect.Type][]string{
	reflect.TypeFor[report.History]():    {"Name"},
	reflect.TypeFor[report.Scenario]():   {"Driver"},
	reflect.TypeFor[report.Step]():       {"Action"},
	reflect.TypeFor[report.Change]():     {"Actions"},
	reflect.TypeFor[report.Permission](): {"Verb", "Group", "Resource"},
}

// redact removes the secrets from every text that a pointer leads to.
func (n *notes) redact(pointer any) {
	n.mu.Lock()
	secrets := slices.SortedFunc(maps.Keys(n.secrets), func(a, b string) int { return len(b) - len(a) })
	n.mu.Unlock()
	var visit func(reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			visit(v.Elem())
		case reflect.Slice:
			// Histories that shared a workspace share these too.
			if !v.IsNil() {
				v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
			}
			for i := range v.Len() {
				visit(v.Index(i))
			}
		case reflect.Struct:
			for i := range v.NumField() {
				if !slices.Contains(contractFields[v.Type()], v.Type().Field(i).Name) {
					visit(v.Field(i))
				}
			}
		case reflect.String:
			if v.Type() != reflect.TypeFor[string]() {
				return
			}
			text := v.String()
			for _, secret := range secrets {
				text = strings.ReplaceAll(text, secret, "(sensitive)")
			}
			// A tool may quote an address with a login that nobody marked as sensitive.
			if text = source.WithoutLogins(text); text != v.String() {
				v.SetString(text)
			}
		}
	}
	visit(reflect.ValueOf(pointer))
}
