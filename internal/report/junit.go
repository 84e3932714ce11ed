package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
)

// WriteJUnit writes a suite for each scenario and a case for each history. Unsafe is a failure, and inconclusive an error.
func WriteJUnit(w io.Writer, r *Report) error {
	all := junitSuites{Name: "stayput", Time: junitTime(r.Seconds)}
	for _, s := range r.Scenarios {
		all.add(junitSuiteOf(s))
	}
	// A CI system sees only cases, so a doubt about the whole run needs one too.
	if r.Reason != "" || (r.Verdict != Safe && all.Failures+all.Errors == 0) {
		suite := junitSuite{Name: "stayput", Time: junitTime(0)}
		suite.add(inconclusiveCase("stayput", "run", cmp.Or(r.Reason, summary(r))))
		all.add(suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return fmt.Errorf("encoding the JUnit report: %w", err)
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Time   string       `xml:"time,attr"`
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time   string      `xml:"time,attr"`
	File   string      `xml:"file,attr,omitempty"`
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    string       `xml:"time,attr"`
	Skipped *junitResult `xml:"skipped"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

func (all *junitSuites) add(s junitSuite) {
	all.Suites = append(all.Suites, s)
	all.Tests += s.Tests
	all.Failures += s.Failures
	all.Errors += s.Errors
	all.Skipped += s.Skipped
}

func (s *junitSuite) add(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func junitSuiteOf(s Scenario) junitSuite {
	var facts textWriter
	facts.facts("", 0, scenarioFacts(s))
	suite := junitSuite{Name: OneLine(s.Name), Time: junitTime(s.Seconds), File: OneLine(nearby(s.File)), Output: facts.String()}
	for _, h := range s.Histories {
		c := junitCase{Name: OneLine(h.Title()), Class: suite.Name, Time: junitTime(h.Seconds)}
		result := &junitResult{Message: OneLine(outcome(h)), Type: string(statusOf(h)), Text: historyText(h)}
		switch statusOf(h) {
		case statusUnsafe:
			c.Failure = result
		case statusInconclusive:
			c.Error = result
		case statusSkipped:
			c.Skipped = &junitResult{Message: result.Message}
		default:
			c.Output = result.Text
		}
		suite.add(c)
	}
	if reason := ownReason(s); reason != "" {
		suite.add(inconclusiveCase(suite.Name, "scenario", reason))
	}
	return suite
}

func inconclusiveCase(class, name, reason string) junitCase {
	result := &junitResult{Message: OneLine(reason), Type: string(Inconclusive), Text: Visible(reason)}
	return junitCase{Name: name, Class: class, Time: junitTime(0), Error: result}
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }
