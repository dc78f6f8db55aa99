package daemon

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/ommatid/ommatid/internal/metrics"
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

func (d *daemon) serve(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", d.metrics())
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 5 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	d.log.Info("listening", zap.String("url", "http://"+listener.Addr().String()))
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
