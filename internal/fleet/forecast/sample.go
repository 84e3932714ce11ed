package forecast

import (
	"strings"

	"github.com/stayput-project/stayput/internal/fleet/address"
	"github.com/stayput-project/stayput/internal/fleet/state"
)

// Declared is a managed resource instance in a made-up workspace.
type Declared struct {
	Address address.Address
	// Identity has no Name if that is not known, and no Kind outside Kubernetes.
	Identity Identity
	// Transient says that a stop deletes it.
	Transient bool
}

// sampleState tells of a made-up Coder workspace.
const sampleState = `{"version": 4, "resources": [
 {"mode": "data", "type": "coder_workspace", "name": "sample", "instances": [{"attributes":
  {"id": "5a3b1e00-0000-4000-8000-000000000001", "name": "workspace", "template_id": "template-id", "template_name": "template", "access_url": "https://coder.invalid"}}]},
 {"mode": "data", "type": "coder_workspace_owner", "name": "sample", "instances": [{"attributes":
  {"id": "0b7e2c00-0000-4000-8000-000000000002", "name": "owner", "full_name": "Full Name", "email": "owner@coder.invalid", "groups": []}}]}]}`

// Sample lists what the revision declares for a made-up workspace. That is the same for every revision, so names can be compared.
// It leaves out the blocks whose instances are not known.
func (r *Revision) Sample() ([]Declared, error) {
	s, err := state.Parse([]byte(sampleState))
	if err != nil {
		return nil, err
	}
	running, stopped := r.build(r.prior(s), start), r.build(r.prior(s), stop)
	var all []Declared
	for _, m := range r.Root().All() {
		for _, step := range m.Steps {
			if step.Type == address.Module || strings.HasPrefix(step.Type, address.DataPrefix) {
				continue
			}
			expansion := running.root.All(m.Address.Join(step))
			if expansion.Basis.Why != "" {
				continue
			}
			for _, i := range expansion.Instances {
				one := Declared{Address: i.Address, Identity: Identity{Kind: declared(i).kind()}}
				if id, basis := declared(i).identity(); id.Kind != "" {
					if one.Identity = id; basis.Why != "" {
						one.Identity.Namespace = ""
					}
				}
				still, basis := stopped.root.Find(i.Address)
				one.Transient = still == nil && basis.Why == ""
				all = append(all, one)
			}
		}
	}
	return all, nil
}
