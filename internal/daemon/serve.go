package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/internal/metrics"
	"github.com/ommatid/ommatid/internal/terminal"
	"github.com/ommatid/ommatid/internal/web"
	"github.com/ommatid/ommatid/internal/web/access"
	"github.com/ommatid/ommatid/internal/web/api"
)

func (d *daemon) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		metrics.About(d.about),
		metrics.Stream(d.about.Layout, d.board.Snapshot),
		metrics.Recorder(d.recorder),
	)
	if d.feed.supervisor != nil {
		registry.MustRegister(metrics.Sampler(d.feed.supervisor))
	}
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// door is where clients come in.
type door struct {
	net.Listener
	token, tokenPath string // empty on loopback
}

func openDoor(cfg *config.Config) (*door, error) {
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	d := &door{Listener: listener}
	if d.address().IP.IsLoopback() {
		return d, nil
	}
	if d.tokenPath, err = access.TokenPath(cfg.TokenFile); err == nil {
		d.token, err = access.EnsureToken(d.tokenPath)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return d, nil
}

func (d *door) address() *net.TCPAddr { return d.Addr().(*net.TCPAddr) }

// serve shows the daemon to its clients and on its terminal, until ctx ends.
func (d *daemon) serve(ctx context.Context, door *door, o *Options) error {
	origins := access.Origins(door.address())
	if door.token == "" {
		d.log.Info("listening", zap.String("url", origins[0]))
	} else {
		d.log.Info("listening", zap.String("url", origins[len(origins)-1]), zap.Stringer("address", door.Addr()), zap.String("token_file", door.tokenPath))
		d.log.Info("clients need the token; `ommatid watch --qr` shows it for a phone")
	}
	go d.show(ctx, o.Readout, origins, door.token) // not waited for: its reader may have stopped reading

	return web.Serve(ctx, door, web.Options{
		About: d.about, Board: &d.board, Metrics: d.metrics(), Token: door.token, Log: d.log,
		Recorder: d.recorder, RecordDir: d.recordDir,
	})
}

func (d *daemon) show(ctx context.Context, w io.Writer, origins []string, token string) {
	if token != "" && terminal.IsTerminal(w) { // anything else may be a log
		if err := terminal.ShowQR(w, origins, token); err != nil {
			d.log.Warn("cannot show the QR code", zap.Error(err))
		}
	}
	terminal.Show(ctx, w, func() *api.Status {
		snapshot, age := d.board.Snapshot()
		return api.NewStatus(&d.about, snapshot, age, d.recorder.Status())
	})
}
