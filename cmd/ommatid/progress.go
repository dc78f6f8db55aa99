package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressBar appears only on a terminal, and only once the work has proved long.
type progressBar struct {
	title    string
	terminal bool
	redraw   time.Time
	bar      *progressbar.ProgressBar
}

func newProgressBar(path string) *progressBar {
	return &progressBar{
		title: filepath.Base(path), terminal: term.IsTerminal(int(os.Stderr.Fd())), redraw: time.Now().Add(500 * time.Millisecond),
	}
}

// show takes the part of the work that is done, from 0 to 1.
func (p *progressBar) show(progress float64) {
	const steps = 1000
	if !p.terminal || time.Now().Before(p.redraw) {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(p.title), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set(int(progress * (steps - 1))) // the work matters more than its bar
	p.redraw = time.Now().Add(100 * time.Millisecond)
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
