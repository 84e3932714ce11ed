package verdict

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/snapshot"
)

func TestOnlyTwoAddressesRaceForAClaim(t *testing.T) {
	claim := func(name string) *driver.Object {
		return &driver.Object{Kind: schema.GroupKind{Kind: claimKind}, Namespace: "dev", Name: name}
	}
	deleted := driver.Change{Action: scenario.ActionDelete, Before: claim("home")}
	for name, plan := range map[string][]driver.Change{
		"race":         {deleted, {Action: scenario.ActionCreate, After: claim("home")}},
		"another name": {deleted, {Action: scenario.ActionCreate, After: claim("home-2")}},
		"replacement":  {{Action: scenario.ActionReplace, Before: claim("home"), After: claim("home")}},
	} {
		if got := Raced(snapshot.Claim{Namespace: "dev", Name: "home"}, plan); got != (name == "race") {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
