package process

import "testing"

func TestCutKeepsBothEndsAndWholeWords(t *testing.T) {
	for text, want := range map[string]string{
		"short enough":                      "short enough",
		"start hunter2-token and the error": "start […] error",
		"one-word-that-is-far-too-long":     "[…]",
	} {
		if got := Cut(text, 16); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
