package check

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Status is how one test came out.
type Status string

// The statuses. Only Fail makes a no-go.
const (
	Pass Status = "pass"
	Warn Status = "warn"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Result is one test.
type Result struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Remedy comes with every warning and failure.
	Remedy string `json:"remedy,omitempty"`
}

// found is a finding, which passes unless it is then made a warning or a failure.
func found(format string, args ...any) Result {
	return Result{Status: Pass, Detail: fmt.Sprintf(format, args...)}
}

func skip(why string) Result { return Result{Status: Skip, Detail: why} }

// warn and fail turn a finding into bad news, with what to do about it.
func (r Result) warn(remedy string) Result { return Result{r.Name, Warn, r.Detail, remedy} }
func (r Result) fail(remedy string) Result { return Result{r.Name, Fail, r.Detail, remedy} }

// Report is the outcome of a check.
type Report struct {
	Go        bool     `json:"go"`
	Simulated bool     `json:"simulated"`
	Results   []Result `json:"results"`
}

func (r *Report) add(name string, result Result) {
	result.Name = name
	r.Results = append(r.Results, result)
	r.Go = !slices.ContainsFunc(r.Results, func(r Result) bool { return r.Status == Fail })
}

// Print writes the report for a person.
func (r *Report) Print(w io.Writer) error {
	var text strings.Builder
	count := map[Status]int{}
	for _, result := range r.Results {
		count[result.Status]++
		status := string(result.Status)
		if result.Remedy != "" {
			status = strings.ToUpper(status)
		}
		fmt.Fprintf(&text, "%-4s  %-11s  %s\n", status, result.Name, result.Detail)
		if result.Remedy != "" {
			fmt.Fprintf(&text, "%19s-> %s\n", "", result.Remedy)
		}
	}
	verdict := "NO-GO"
	if r.Go {
		verdict = "GO"
	}
	if r.Simulated {
		verdict += " (simulated rig)"
	}
	fmt.Fprintf(&text, "\n%s: %d failed, %d warned, %d passed\n", verdict, count[Fail], count[Warn], count[Pass])
	_, err := io.WriteString(w, text.String())
	return err
}
