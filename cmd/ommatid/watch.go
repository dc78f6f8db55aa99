package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/internal/terminal"
	"github.com/ommatid/ommatid/internal/web/access"
	"github.com/ommatid/ommatid/internal/web/api"
)

type watchCmd struct {
	URL       string `arg:"" optional:"" help:"The daemon's address, or its link with the token (default: 127.0.0.1:9361)."`
	TokenFile string `placeholder:"FILE" help:"File with the access token (default, for a daemon on this machine: where it keeps it)."`
	QR        bool   `name:"qr" help:"Show the QR code that lets a phone in, and exit."`
}

// serviceTokenFile is the default token of a daemon run by the packaged systemd unit.
const serviceTokenFile = "/var/lib/ommatid/token"

func (c *watchCmd) Run(ctx context.Context) error {
	client, err := c.client(ctx)
	if err != nil {
		return err
	}
	if c.QR {
		err = showQR(ctx, client)
	} else {
		err = terminal.Watch(ctx, os.Stdout, client)
	}
	if needsToken(err) {
		return errors.New("the daemon needs its access token: give --token-file, or its link with ?token=; for the service on this machine, use sudo")
	}
	return err
}

func (c *watchCmd) client(ctx context.Context) (*api.Client, error) {
	usual := config.Reference().Listen
	text := cmp.Or(c.URL, usual)
	bare := !strings.Contains(text, "://")
	if bare {
		text = "http://" + text
	}
	link, err := url.Parse(text)
	if err != nil || link.Hostname() == "" {
		return nil, fmt.Errorf("the daemon's address must look like http://%s", usual)
	}
	if _, port, _ := net.SplitHostPort(usual); bare && link.Port() == "" {
		link.Host = net.JoinHostPort(link.Hostname(), port)
	}
	client := &api.Client{Origin: link.Scheme + "://" + link.Host, Token: link.Query().Get(access.TokenParameter)}
	if c.TokenFile != "" {
		client.Token, err = access.ReadToken(c.TokenFile)
	} else if client.Token == "" && access.IsLoopback(link.Hostname()) {
		tryLocalTokens(ctx, client)
	}
	return client, err
}

// tryLocalTokens gives the client each of this machine's tokens, until the daemon asks for no other.
func tryLocalTokens(ctx context.Context, client *api.Client) {
	ctx, cancel := context.WithTimeout(ctx, terminal.RequestTimeout)
	defer cancel()
	own, _ := access.TokenPath("") // a token that cannot be had is one fewer to try
	for _, path := range []string{own, serviceTokenFile} {
		if _, err := client.Status(ctx); needsToken(err) {
			client.Token, _ = access.ReadToken(path)
		}
	}
}

func needsToken(err error) bool {
	refusal, ok := errors.AsType[*api.Refusal](err)
	return ok && refusal.Code == http.StatusUnauthorized
}

func showQR(ctx context.Context, client *api.Client) error {
	ctx, cancel := context.WithTimeout(ctx, terminal.RequestTimeout)
	defer cancel()
	origins, err := client.Addresses(ctx)
	if err != nil {
		return err
	} else if client.Token == "" || len(origins) == 0 {
		return errors.New(`the daemon listens on loopback, where no phone can reach it: set listen = "0.0.0.0:9361" in its config, or give it --listen`)
	}
	return terminal.ShowQR(os.Stdout, origins, client.Token)
}
