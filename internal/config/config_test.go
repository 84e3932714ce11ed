package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoad(t *testing.T) {
	path := write(t, "my é.yaml", "\ufeff"+strings.ReplaceAll(`version: 1
nodeImage: node:v1.34.3
terraform: &tf bin/terraform
helm: helm4
providerMirror: ~/providers
chartMirror: /charts
versions: [{tool: terraform, version: 1.10, path: *tf}]
images: [example.test/app:1, saved/app.tar]
`, "\n", "\r\n"))
	t.Setenv("STAYPUT_CONFIG", path)
	t.Setenv("HOME", "/home/someone")
	dir := filepath.Dir(path)
	want := Config{
		NodeImage: "node:v1.34.3", HelperImage: DefaultHelperImage,
		Terraform: dir + "/bin/terraform", Tofu: "tofu", Helm: "helm4",
		ProviderMirror: "/home/someone/providers", ChartMirror: "/charts",
		Versions: []Version{{"terraform", "1.10", dir + "/bin/terraform"}},
		Images:   []string{"example.test/app:1", dir + "/saved/app.tar"},
	}
	got, err := Load()
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
}

func TestNothingToLoad(t *testing.T) {
	for _, path := range []string{filepath.Join(t.TempDir(), "none"), write(t, "c", ""), write(t, "c", "# later\n"), write(t, "c", "---\n")} {
		t.Setenv("STAYPUT_CONFIG", path)
		if got, err := Load(); err != nil || !cmp.Equal(got, Default()) {
			t.Errorf("%s: %+v, %v", path, got, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, wants := range map[string][]string{
		"version: 2\nnodeimage: x\nzebra: 1\nhelm: [a]": {
			"c:1: version 2", `c:2: unknown key "nodeimage"; did you mean "nodeImage"?`, `c:3: unknown key "zebra"; use chartMirror, helm,`, "c:4: expected one value",
		},
		"helm: a\nhelm: b":                        {"c:1: version is missing", "c:2: helm is given twice"},
		"version: 1\nversions:\n- tool: pulumi":   {`c:3: tool "pulumi"`, "c:3: path is missing"},
		"version: 1\nimages: a\nnodeImage: --all": {"c:2: expected a list", `c:3: "--all" is not an image name`},
		"version: 1\n---\nhelm: a":                {"c:2: the configuration is one YAML document"},
		"- a":                                     {"c:1: expected keys"},
		"version: 1\n\thelm: a":                   {"c:2: not valid YAML", "indent with spaces"},
	} {
		_, err := parse("c", []byte(text))
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: want %q in: %v", text, want, err)
			}
		}
	}
}

func TestPathsWithoutHome(t *testing.T) {
	for _, name := range []string{"HOME", "STAYPUT_HOME", "STAYPUT_CONFIG", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, "")
	}
	if !filepath.IsAbs(Home()) || !filepath.IsAbs(Path()) || strings.HasPrefix(Home(), "/.local") {
		t.Errorf("Home is %s and Path is %s", Home(), Path())
	}
}

func TestTool(t *testing.T) {
	four := write(t, "helm", "#!/bin/sh\necho 'version.BuildInfo{Version:\"v4.2.0\", GoVersion:\"go1.26.1\"}'\n")
	three := write(t, "helm3", "")
	t.Setenv("PATH", filepath.Dir(four))
	c := Config{Versions: []Version{{"helm", "v3.19.0", three}, {"tofu", "1.9.1", three + "-gone"}}}
	for _, test := range []struct{ tool, version, want string }{
		{"helm", "", four}, {"helm", "4", four}, {"helm", "3", three}, {"helm", "3.19.0", three},
		{"helm", "3.1", ""}, {"helm", "2", ""}, {"terraform", "", ""}, {"terraform", "3", ""}, {"tofu", "1.9", ""},
	} {
		got, err := c.Tool(test.tool, test.version)
		if got != test.want || errors.Is(err, ErrToolMissing) != (test.want == "") {
			t.Errorf("%s %q: %q, %v", test.tool, test.version, got, err)
		}
	}
}
