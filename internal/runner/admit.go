package runner

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stayput-project/stayput/internal/assume"
	"github.com/stayput-project/stayput/internal/cluster"
	"github.com/stayput-project/stayput/internal/driver"
	"github.com/stayput-project/stayput/internal/gate"
	"github.com/stayput-project/stayput/internal/ledger"
	"github.com/stayput-project/stayput/internal/rbac"
	"github.com/stayput-project/stayput/internal/scenario"
	"github.com/stayput-project/stayput/internal/snapshot"
	"github.com/stayput-project/stayput/internal/verdict"
)

// doors is what a workspace has learnt of the cluster from its requests.
type doors struct {
	// entered has the namespaces that exist, and in which the rights are in force.
	entered map[string]assume.Standing
	// homes are the namespaces that the first revision used, in order.
	homes []string
	// moved says that the first revision is no longer the one being built.
	moved bool
	// makes has what the revisions create themselves, and what must therefore not be assumed.
	makes map[assume.Reference]bool
	// polls counts the reads of each claim in the current build.
	polls map[string]int
	// plan is that of the latest build.
	plan []driver.Change
}

func newDoors() doors {
	return doors{entered: map[string]assume.Standing{}, makes: map[assume.Reference]bool{}, polls: map[string]int{}}
}

// anyVolume stands for the PersistentVolumes that a revision brings: its claims may be meant for them.
var anyVolume = assume.Reference{Kind: "PersistentVolume"}

// pollsBeforeBinding is more reads of a new claim than a build makes unless it is waiting for it.
const pollsBeforeBinding = 5

func (ws *workspace) planned(plan []driver.Change) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	clear(ws.polls)
	ws.plan = plan
	for _, c := range plan {
		if c.After != nil {
			ws.makes[assume.Reference{Kind: c.After.Kind.Kind, Name: c.After.Name}] = true
			ws.makes[anyVolume] = ws.makes[anyVolume] || c.After.Kind.Kind == anyVolume.Kind
		}
	}
}

func (ws *workspace) raced(claim snapshot.Claim) bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return verdict.Raced(claim, ws.plan)
}

func (ws *workspace) creates(ref assume.Reference) bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return ws.makes[ref]
}

// admit gets the cluster ready for a build's request, or refuses it.
func (ws *workspace) admit(ctx context.Context, req gate.Request, body []byte) (gate.Admission, error) {
	s, writes := ws.s, req.Writes()
	if writes && !req.DryRun {
		if err := ws.mayShare(req.Namespace, req.Name, req.Verb == "create"); err != nil {
			return gate.Admission{}, err
		}
		if err := s.awaitStandIn(); err != nil {
			return gate.Admission{}, err
		}
	}
	if req.Namespace == "" {
		if writes && req.Resource == ledger.Namespaces {
			ws.forget(req.Name)
		}
		return ws.admitClusterScope(ctx, req)
	}
	standing, err := ws.enter(ctx, req.Namespace, writes)
	switch {
	case err != nil:
		return gate.Admission{}, err
	case standing == assume.Absent:
		allowed, err := ws.binding.WouldAllow(ctx, ws.place(req.Namespace), req.Verb, req.Resource.Group, req.FullResource(), req.Name)
		return gate.Admission{Allowed: allowed}, err
	case standing == assume.Foreign && s.site.cluster.Origin == cluster.Existing && writes:
		return gate.Admission{Refusal: fmt.Sprintf("%s %s %s is refused: namespace %s was there before", req.Verb, req.FullResource(), req.Name, req.Namespace)}, nil
	case req.Resource == ledger.Claims && req.Verb == "get" && ws.waitsFor(req.Name) && s.job.Scenario.Storage.Profile != scenario.LocalPath:
		return gate.Admission{}, s.assumed.Bind(ctx, req.Namespace, req.Name)
	case writes && !req.DryRun:
		return gate.Admission{}, ws.provide(ctx, req.Namespace, body)
	}
	return gate.Admission{}, nil
}

// mayShare returns errNotAlone for a write that could meet another workspace's. The server makes up an empty name.
func (ws *workspace) mayShare(namespace, name string, creates bool) error {
	if ws.s.alone || ws.own(namespace+"/"+name) || (creates && name == "") {
		return nil
	}
	return errNotAlone
}

// harmless are the kinds at cluster scope whose new objects change nothing for those who share the cluster.
var harmless = []string{"namespaces", "clusterroles", "clusterrolebindings", "customresourcedefinitions"}

func (ws *workspace) admitClusterScope(ctx context.Context, req gate.Request) (gate.Admission, error) {
	c := ws.s.site.cluster
	if c.Origin != cluster.Existing || !req.Writes() || req.DryRun {
		return gate.Admission{}, nil
	}
	refusal := fmt.Sprintf("%s %s %s is refused: ", req.Verb, req.FullResource(), req.Name)
	if req.Verb == "deletecollection" || !slices.Contains(harmless, req.Resource.Resource) {
		return gate.Admission{Refusal: refusal + "it would reach beyond the workspace's namespaces"}, nil
	}
	if req.Name == "" {
		return gate.Admission{}, nil
	}
	object, err := c.Dynamic.Resource(req.Resource).Get(ctx, req.Name, metav1.GetOptions{})
	if err == nil && !ws.ledger.Has(string(object.GetUID())) {
		return gate.Admission{Refusal: refusal + "it was there before"}, nil
	}
	if apierrors.IsNotFound(err) {
		err = nil
	}
	return gate.Admission{}, err
}

// enter says whose a namespace is, after creating it for a write and granting the rights in it.
func (ws *workspace) enter(ctx context.Context, namespace string, write bool) (assume.Standing, error) {
	ws.mu.Lock()
	standing, known := ws.entered[namespace]
	if !ws.moved && !slices.Contains(ws.homes, namespace) {
		ws.homes = append(ws.homes, namespace)
	}
	ws.mu.Unlock()
	if known {
		return standing, nil
	}
	s, own := ws.s, ws.own(namespace)
	create := write && !ws.creates(assume.Reference{Kind: "Namespace", Name: namespace})
	standing, err := s.assumed.Namespace(ctx, assume.Need{Name: namespace, Create: create, Own: own, Ledger: ws.ledger})
	if err != nil || standing == assume.Absent || (standing == assume.Foreign && s.site.cluster.Origin == cluster.Existing) {
		return standing, err
	}
	if err := ws.binding.Enter(ctx, ws.place(namespace)); err != nil {
		return standing, err
	}
	ws.witness.Enter(namespace, standing == assume.Made && (own || s.alone) && !ws.shared)
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.entered[namespace] = standing
	return standing, nil
}

func (ws *workspace) place(namespace string) rbac.Place {
	own := ws.own(namespace)
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return rbac.Place{Namespace: namespace, Home: own || slices.Contains(ws.homes, namespace), Chosen: namespace == ws.Namespace}
}

// forget notes that the revision manages a namespace itself, and may be deleting it.
func (ws *workspace) forget(namespace string) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.makes[assume.Reference{Kind: "Namespace", Name: namespace}] = true
	delete(ws.entered, namespace)
}

func (ws *workspace) created(req gate.Request) {
	ws.ledger.Add(ledger.Entry{Resource: req.Resource, Namespace: req.Namespace, Name: req.Name, UID: req.CreatedUID})
	if req.Resource == ledger.Namespaces {
		ws.binding.Forget(req.Name)
	}
}

func (ws *workspace) waitsFor(claim string) bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.polls[claim]++
	return ws.polls[claim] >= pollsBeforeBinding
}

// provide creates what an object refers to, unless the revision does.
func (ws *workspace) provide(ctx context.Context, namespace string, object []byte) error {
	for _, ref := range assume.References(object) {
		if ws.creates(ref) || (ref.Kind == "StorageClass" && ws.creates(anyVolume)) {
			continue
		}
		if err := ws.s.assumed.Provide(ctx, namespace, ref); err != nil {
			return err
		}
	}
	return nil
}
