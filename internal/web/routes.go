package web

import (
	"embed"
	"encoding/json"
	"errors"
	"net/http"
	"path"

	"github.com/ommatid/ommatid/internal/web/access"
	"github.com/ommatid/ommatid/internal/web/api"
)

//go:embed page
var page embed.FS

// contentPolicy lets the page load its own files and nothing else, and lets no site frame it.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func (s *server) routes() http.Handler {
	private := http.NewServeMux()
	private.HandleFunc("GET /{$}", s.index)
	private.HandleFunc("GET /page/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page, path.Join("page", r.PathValue("file")))
	})
	for _, route := range []struct {
		method, path string
		handler      http.HandlerFunc
	}{
		{"GET", "/stream", s.stream},
		{"GET", "/status", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.status()) }},
		{"GET", "/eye", s.eye},
		{"GET", "/analysis", s.analysis},
		{"GET", "/addresses", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, access.Origins(s.address)) }},
		{"POST", "/record/start", s.start},
		{"POST", "/record/stop", s.stop},
		{"POST", "/record/marker", s.mark},
		{"GET", "/recordings", s.list},
		{"GET", "/recordings/{archive}", s.download},
	} {
		private.HandleFunc(route.method+" "+api.Prefix+route.path, route.handler)
	}

	all := http.NewServeMux()
	all.Handle("GET /metrics", s.Metrics)
	all.HandleFunc("GET /healthz", s.health)
	all.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if err := s.guard.CheckToken(r); err != nil {
			w.Header().Set("WWW-Authenticate", `Bearer realm="ommatid"`)
			refuse(w, http.StatusUnauthorized, err)
			return
		}
		private.ServeHTTP(w, r)
	})

	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if err := s.guard.CheckSite(r); err != nil {
			refuse(w, http.StatusForbidden, err)
			return
		}
		all.ServeHTTP(w, r)
	}), maxBodyBytes)
}

// index serves the page. A token in its URL moves to a cookie, and so out of sight.
func (s *server) index(w http.ResponseWriter, r *http.Request) {
	if s.Token != "" && r.URL.Query().Has(access.TokenParameter) {
		http.SetCookie(w, s.guard.Cookie())
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	}
	http.ServeFileFS(w, r, page, "page/index.html")
}

func (s *server) status() *api.Status {
	snapshot, age := s.Board.Snapshot()
	return api.NewStatus(&s.About, snapshot, age, s.Recorder.Status())
}

func (s *server) health(w http.ResponseWriter, _ *http.Request) {
	if s.status().Stale {
		refuse(w, http.StatusServiceUnavailable, errors.New("no frames are coming"))
		return
	}
	reply(w, http.StatusOK, map[string]string{"status": "ok"})
}

func (s *server) eye(w http.ResponseWriter, _ *http.Request) {
	snapshot, _ := s.Board.Snapshot()
	reply(w, http.StatusOK, api.NewEye(&s.About, snapshot))
}

func (s *server) analysis(w http.ResponseWriter, _ *http.Request) {
	snapshot, _ := s.Board.Snapshot()
	reply(w, http.StatusOK, api.NewAnalysis(&s.About, snapshot.Quality))
}

func reply[Body any](w http.ResponseWriter, code int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func refuse(w http.ResponseWriter, code int, err error) {
	reply(w, code, api.Problem{Error: err.Error()})
}
