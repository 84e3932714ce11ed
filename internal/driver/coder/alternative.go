package coder

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// other returns a valid value other than the given one. It prefers the next larger size: a claim can grow, but not shrink.
func (p *parameter) other(value string) (string, bool) {
	var candidates []string
	switch {
	case len(p.options) > 0:
		for _, option := range largerFirst(p.options, value) {
			candidates = append(candidates, asValue(p.kind, p.form, option))
		}
		if p.computedDefault {
			slices.Reverse(candidates) // the default is most often the first
		}
	case p.computedOptions:
	case p.kind == "bool":
		candidates = []string{strconv.FormatBool(value != "true")}
	case p.kind == "number":
		candidates = p.otherNumbers(value)
	case p.kind == "list(string)":
		var list []string
		_ = json.Unmarshal([]byte(value), &list) // one that is not known counts as empty
		longer, _ := json.Marshal(append(list, "other"))
		candidates = []string{string(longer)}
	default:
		candidates = otherStrings(value)
	}
	for _, candidate := range candidates {
		if candidate != value && p.accepts(candidate) {
			return candidate, true
		}
	}
	return "", false
}

// largerFirst puts the options that are larger sizes than value first, the nearest at the front.
func largerFirst(options []string, value string) []string {
	size, err := resource.ParseQuantity(value)
	excess := func(option string) float64 {
		if other, otherErr := resource.ParseQuantity(option); err == nil && otherErr == nil && other.Cmp(size) > 0 {
			return other.AsApproximateFloat64()
		}
		return math.Inf(1)
	}
	return slices.SortedStableFunc(slices.Values(options), func(a, b string) int { return cmp.Compare(excess(a), excess(b)) })
}

// otherNumbers starts with twice the value. That also exceeds a default which a later version raises a little,
// and so shows a claim that would shrink.
func (p *parameter) otherNumbers(value string) []string {
	n := *cmp.Or(number(value), p.minimum, new(0))
	larger := max(2*n, n+1)
	if p.maximum != nil {
		larger = min(larger, *p.maximum)
	}
	return []string{strconv.Itoa(larger), strconv.Itoa(n - 1)}
}

var sizeText = regexp.MustCompile(`^(\d{1,9})([KMGT]i?B?)?$`)

func otherStrings(value string) []string {
	if match := sizeText.FindStringSubmatch(value); match != nil {
		n := *number(match[1])
		return []string{strconv.Itoa(n*2) + match[2], strconv.Itoa(n+1) + match[2]}
	}
	switch value {
	case "true", "false":
		return []string{strconv.FormatBool(value != "true")}
	case "":
		return []string{"other", "/other", "1"}
	}
	stem := strings.TrimSuffix(value, "/")
	return []string{stem + "2", stem + "x", stem + "X"}
}
