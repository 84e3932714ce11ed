package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// Progress shows a run's events: redrawn in place on a terminal, and as plain lines elsewhere.
type Progress struct {
	w io.Writer
	palette
	// height returns the terminal's. It is nil for plain lines.
	height func() int
	began  time.Time

	mu      sync.Mutex
	ticker  *time.Timer
	running []Event
	done    map[status]int
	drawn   int
	closed  bool
}

const (
	frameTime     = 120 * time.Millisecond
	defaultHeight = 24
)

// NewProgress returns a Progress that writes to w. Close it before writing anything else there.
func NewProgress(w io.Writer) *Progress {
	p := &Progress{w: w, palette: palette(UseColor(w)), began: time.Now(), done: map[status]int{}}
	if fd, ok := terminal(w); ok {
		p.height = func() int {
			if _, height, err := term.GetSize(fd); err == nil && height > 0 {
				return height
			}
			return defaultHeight
		}
	}
	return p
}

// Event shows one event.
func (p *Progress) Event(e Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	if p.height == nil {
		p.write(fmt.Sprintf("[%6s] %s\n", duration(time.Since(p.began).Seconds()), eventLine(e)))
		return
	}
	i := slices.IndexFunc(p.running, func(o Event) bool { return o.Scenario == e.Scenario && o.History == e.History })
	var lasting string
	switch {
	case e.Done != nil:
		p.done[statusOf(*e.Done)]++
		if i >= 0 {
			p.running = slices.Delete(p.running, i, i+1)
		}
	// No event ends the work of a run or a scenario, so its line stays.
	case e.History == "":
		lasting = p.paint(dim, eventLine(e)) + "\n"
	case i >= 0:
		p.running[i] = e
	default:
		p.running = append(p.running, e)
	}
	p.draw(lasting)
}

// Close clears what is drawn in place. Later events are dropped.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.ticker != nil {
		p.ticker.Stop()
	}
	p.write(p.erase())
}

func eventLine(e Event) string {
	text := e.Text
	if h := e.Done; h != nil {
		st := statusOf(*h)
		text = joinGiven(": ", fmt.Sprintf("%s %s in %s", st.mark(), st, duration(h.Seconds)), outcome(*h))
	}
	return OneLine(joinGiven(": ", joinGiven("/", e.Scenario, e.History), text))
}

// draw writes the lasting text, and the live lines below it.
func (p *Progress) draw(lasting string) {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	elapsed := time.Since(p.began)
	frame := string(spinner[int(elapsed/frameTime)%len(spinner)])

	// The cursor cannot go back up to a line that has scrolled away.
	shown := p.running[:min(len(p.running), max(p.height()-2, 0))]
	lines := each(shown, func(e Event) string { return "  " + eventLine(e) })
	tally := []string{frame + " " + duration(elapsed.Seconds()), when(len(p.running) > 0, fmt.Sprintf("%d running", len(p.running)))}
	for _, st := range []status{statusSafe, statusWarning, statusUnsafe, statusInconclusive} {
		tally = append(tally, when(p.done[st] > 0, p.paint(st.style(), fmt.Sprintf("%s %d", st.mark(), p.done[st]))))
	}
	lines = append(lines, joinGiven("  ", tally...))

	// With wrapping off, each live line takes one row, however long it is.
	const wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
	p.write(p.erase() + lasting + wrapOff + strings.Join(lines, "\n") + "\n" + wrapOn)
	p.drawn = len(lines)
	if p.ticker == nil {
		p.ticker = time.AfterFunc(frameTime, p.tick)
	} else {
		p.ticker.Reset(frameTime)
	}
}

func (p *Progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.draw("")
	}
}

// erase returns the sequence that removes the live lines.
func (p *Progress) erase() string {
	rows := p.drawn
	p.drawn = 0
	return when(rows > 0, fmt.Sprintf("\r\x1b[%dA\x1b[J", rows))
}

// write drops errors: a run does not fail because nobody watches it.
func (p *Progress) write(text string) { _, _ = io.WriteString(p.w, text) }
