package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/skip2/go-qrcode"

	"github.com/ommatid/ommatid/internal/web/access"
)

// ShowQR writes the links that let a phone in, the first of them as a QR code.
func ShowQR(w io.Writer, origins []string, token string) error {
	code, err := qrcode.New(access.Link(origins[0], token), qrcode.Low)
	if err != nil {
		return err
	}
	var text strings.Builder
	for line := range strings.Lines(code.ToSmallString(false)) {
		// A code must be dark on light, whatever the terminal's own colours are.
		fmt.Fprintf(&text, "\x1b[97;40m%s\x1b[m\n", strings.TrimSuffix(line, "\n"))
	}
	text.WriteString("Scan this, or open a link below. Whoever has one can control the rig.\n")
	for _, origin := range origins {
		fmt.Fprintln(&text, printable(access.Link(origin, token)))
	}
	_, err = io.WriteString(w, text.String())
	return err
}
