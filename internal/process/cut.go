package process

import "strings"

// Cut shortens a program's output to about limit bytes. It cuts between words, so that no part of a secret is left unrecognised.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	head = head[:strings.LastIndexAny(head, " \n")+1]
	if i := strings.IndexAny(tail, " \n"); i >= 0 {
		return head + "[…]" + tail[i:]
	}
	return head + "[…]"
}
