package scenario

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var serviceName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (v *validator) placeholders() {
	known := []string{"namespace", "workspace"}
	for _, service := range v.s.Services {
		known = append(known, "service."+service.Name)
	}
	check := func(inStep bool, fields ...place) {
		for _, field := range fields {
			eachText(reflect.ValueOf(field), func(at place, text string) { v.placeholdersIn(at, text, known, inStep) })
		}
	}
	for i := range v.s.Revisions {
		r := &v.s.Revisions[i]
		check(false, &r.Vars, &r.Params, &r.Set, &r.Namespace, &r.Release, &r.HelmFlags)
	}
	check(false, &v.s.Clusters)
	for i := range v.s.Histories {
		h := &v.s.Histories[i]
		check(false, &h.Vars, &h.Params)
		check(true, &h.Steps)
	}
}

func (v *validator) placeholdersIn(at place, text string, known []string, inStep bool) {
	if !strings.Contains(text, "${{") {
		return
	}
	for _, match := range placeholderSyntax.FindAllStringSubmatch(text, -1) {
		name := match[1]
		claim, volume := strings.CutPrefix(name, "volume.")
		switch {
		case volume && claim != "" && inStep:
		case volume && claim != "":
			v.errorf(at, "the placeholder %q is known only in steps", name)
		case strings.HasPrefix(name, "service.") && v.unreadable[&v.s.Services]:
		case inStep:
			oneOf(v, at, name, "placeholder", append(slices.Clip(known), "volume.CLAIM"))
		default:
			oneOf(v, at, name, "placeholder", known)
		}
	}
	if strings.Contains(withoutPlaceholders(text), "${{") {
		v.errorf(at, "a placeholder begins with ${{ but does not end with }}")
	}
}

// eachText visits every text within v, with its place.
func eachText(v reflect.Value, visit func(place, string)) {
	switch v.Kind() {
	case reflect.String:
		visit(v.Addr().Interface(), v.String())
	case reflect.Pointer:
		eachText(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			eachText(v.Index(i), visit)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			eachText(field, visit)
		}
	case reflect.Map:
		if texts, ok := v.Addr().Interface().(*map[string]string); ok {
			for _, key := range slices.Sorted(maps.Keys(*texts)) {
				visit(entry{texts, key}, (*texts)[key])
			}
		}
	}
}
