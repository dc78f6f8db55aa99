package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

const (
	eraseLine  = "\x1b[K"
	eraseBelow = "\x1b[J"
	wrapOff    = "\x1b[?7l"
	wrapOn     = "\x1b[?7h"
)

// style is the parameter of an ANSI graphics sequence.
type style string

const (
	bold  style = "1"
	faint style = "2"
	good  style = "1;32"
	warn  style = "1;33"
	alarm style = "1;31"
)

func (s style) of(text string) string {
	if os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[m"
}

// printable keeps text that came from outside from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// draw puts lines below the cursor of a terminal, and leaves the cursor where
// it was. That takes one write and keeps no state, so whatever is written next,
// be it a log line or the shell's prompt, finds the terminal as it should be.
func draw(terminal io.Writer, lines []string) {
	if _, height, err := term.GetSize(int(terminal.(*os.File).Fd())); err == nil && height > 1 {
		lines = lines[:min(len(lines), height-1)]
	}
	below := strings.Join(lines, eraseLine+"\n")
	fmt.Fprintf(terminal, "\r%s%s\n%s%s\x1b[%dA\r%s", wrapOff, eraseLine, below, eraseBelow, len(lines), wrapOn)
}

// Log returns a writer for log lines that share the screen with Show. Each
// line takes the readout's place, and the readout is next drawn below it.
func Log(file *os.File) io.Writer {
	if IsTerminal(file) && IsTerminal(os.Stdout) {
		return eraser{file}
	}
	return file
}

type eraser struct{ io.Writer }

func (e eraser) Write(line []byte) (int, error) {
	_, err := fmt.Fprintf(e.Writer, "\r%s%s", eraseBelow, line)
	return len(line), err
}
