// Package damage keeps the account of what a reader skipped.
package damage

import (
	"fmt"
	"slices"
)

// mostListed bounds the memory that a ruined file can take.
const mostListed = 100

// Log is a list of sentences, one for each damaged place.
type Log struct {
	listed   []string
	unlisted int
}

// Addf adds a place.
func (l *Log) Addf(format string, args ...any) {
	if len(l.listed) == mostListed {
		l.unlisted++
		return
	}
	l.listed = append(l.listed, fmt.Sprintf(format, args...))
}

// Lines returns the first places, and a count of any others.
func (l *Log) Lines() []string {
	lines := slices.Clone(l.listed)
	if l.unlisted > 0 {
		lines = append(lines, fmt.Sprintf("and %d more damaged places", l.unlisted))
	}
	return lines
}
