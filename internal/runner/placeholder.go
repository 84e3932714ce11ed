package runner

import (
	"encoding/json"
	"strings"

	"github.com/stayput-project/stayput/internal/manifest"
	"github.com/stayput-project/stayput/internal/scenario"
)

func (w *walk) placeholder(name, namespace string) string {
	switch kind, key, _ := strings.Cut(name, "."); {
	case name == "namespace":
		return namespace
	case name == "workspace":
		return w.main.Name
	case kind == "service" && w.services[key] != nil:
		return w.services[key].Address
	case kind == "volume":
		return w.bound[key]
	}
	return ""
}

func (w *walk) expand(text, namespace string) string {
	return scenario.Fill(text, func(name string) string { return w.placeholder(name, namespace) })
}

// expandStep fills in all of a step's texts. The values are names and addresses, which JSON need not escape.
func (w *walk) expandStep(step scenario.Step) scenario.Step {
	text, _ := json.Marshal(step)
	var expanded scenario.Step
	if err := json.Unmarshal([]byte(w.expand(string(text), w.home())), &expanded); err != nil {
		return step
	}
	return expanded
}

// documents returns the objects of an apply step, with their placeholders filled in.
func documents(step scenario.Apply, value func(name string) string) ([]manifest.Document, error) {
	if step.File == "" {
		return manifest.Parse("the step's manifest", []byte(scenario.Fill(step.Manifest, value)))
	}
	docs, err := manifest.Read(step.File)
	for _, doc := range docs {
		text, err := doc.Object.MarshalJSON()
		if err == nil {
			err = doc.Object.UnmarshalJSON([]byte(scenario.Fill(string(text), value)))
		}
		if err != nil {
			return nil, err
		}
	}
	return docs, err
}
