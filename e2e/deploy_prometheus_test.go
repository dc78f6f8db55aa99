package e2e

import (
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ommatid/ommatid/internal/clitest"
)

// promtool runs a promtool command that must succeed, and returns all that it printed.
func promtool(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), clitest.Program(t, "promtool"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("promtool %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// prometheus is a running Prometheus server.
type prometheus struct{ *daemon }

// startPrometheus serves a data folder on a free port, and returns once it answers queries.
func startPrometheus(t *testing.T, config, data string) prometheus {
	t.Helper()
	d := &daemon{t: t, cmd: exec.CommandContext(t.Context(), clitest.Program(t, "prometheus"),
		"--config.file="+config, "--storage.tsdb.path="+data, "--web.listen-address=127.0.0.1:0")}
	d.cmd.Stderr = &d.log
	if err := d.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _ = d.cmd.Wait(); t.Failed() { // the end of the test has killed it
			t.Logf("Prometheus's log:\n%s", &d.log)
		}
	})
	d.url = "http://" + d.awaitLog(`"Listening on" address=(\S+)`)[1]
	d.awaitLog("ready to receive web requests")
	return prometheus{d}
}

// query returns the values of an expression's series at a time, apart from those that are not numbers.
func (p prometheus) query(expr string, at time.Time) (values []float64) {
	p.t.Helper()
	var answer struct {
		Data struct {
			Result []struct{ Value [2]json.RawMessage }
		}
	}
	body := p.get("/api/v1/query?" + url.Values{"query": {expr}, "time": {at.Format(time.RFC3339Nano)}}.Encode())
	if err := json.Unmarshal([]byte(body), &answer); err != nil {
		p.t.Fatal(err)
	}
	for _, series := range answer.Data.Result {
		if value, err := strconv.ParseFloat(strings.Trim(string(series.Value[1]), `"`), 64); err == nil && !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}

// blank returns the expressions that have no data at a time.
func (p prometheus) blank(exprs []string, at time.Time) []string {
	return slices.DeleteFunc(slices.Clone(exprs), func(expr string) bool { return len(p.query(expr, at)) > 0 })
}

// dashboardQueries returns every query of the dashboard, as Grafana would send it for one rig.
func dashboardQueries(t *testing.T, rig string) (queries []string) {
	t.Helper()
	var dashboard struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct {
			List []struct {
				Name, Query string
				Current     struct{ Value string }
			}
		}
	}
	if err := json.Unmarshal(contentOf(t, clitest.Root("deploy", "grafana", "ommatid.json")), &dashboard); err != nil {
		t.Fatal(err)
	}
	settings := []string{"$rig", rig, "$__rate_interval", "20s"}
	for _, variable := range dashboard.Templating.List {
		settings = append(settings, "$"+variable.Name, variable.Current.Value)
		if m := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).FindStringSubmatch(variable.Query); m != nil {
			queries = append(queries, m[1]+" unless on ("+m[2]+") vector(0)") // the series that have that label
		}
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	if len(queries) < 20 {
		t.Fatalf("found only %d queries in the dashboard", len(queries))
	}
	for i, query := range queries {
		queries[i] = strings.NewReplacer(settings...).Replace(query)
	}
	return queries
}

// found returns the distinct matches of a pattern's group.
func found(pattern, text string) []string {
	set := map[string]bool{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		set[match[1]] = true
	}
	return slices.Sorted(maps.Keys(set))
}

func TestPrometheusRulesPassTheirCases(t *testing.T) {
	t.Parallel()
	file := func(name string) string { return clitest.Root("deploy", "prometheus", name) }
	promtool(t, "", "check", "config", file("prometheus.yml"))
	promtool(t, "", "test", "rules", file("rules_test.yml"))

	alerts := found(`alert: (\w+)`, string(contentOf(t, file("rules.yml"))))
	if tested := found(`alertname="(\w+)"`, string(contentOf(t, file("rules_test.yml")))); !slices.Equal(alerts, tested) {
		t.Errorf("the alerts are %v, and the cases fire %v", alerts, tested)
	}
}

func TestPrometheusFillsTheDashboardFromTheDemo(t *testing.T) {
	t.Parallel()
	clitest.Program(t, "prometheus")
	demo := startDaemon(t, "--demo", "--record", t.TempDir())

	// The shipped files, but for the address and a quicker pace.
	dir := t.TempDir()
	adapt := strings.NewReplacer("127.0.0.1:9361", strings.TrimPrefix(demo.url, "http://"), "interval: 5s", "interval: 2s", "interval: 15s", "interval: 2s")
	for _, name := range []string{"prometheus.yml", "rules.yml", "rigs.yml"} {
		text := adapt.Replace(string(contentOf(t, clitest.Root("deploy", "prometheus", name))))
		if name == "rigs.yml" && !slices.Equal(found(`(?m)targets: (.*)$`, text), []string{`["` + strings.TrimPrefix(demo.url, "http://") + `"]`}) {
			t.Fatalf("the demo is not the only target:\n%s", text)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	server := startPrometheus(t, filepath.Join(dir, "prometheus.yml"), filepath.Join(dir, "data"))

	// Every series that the rules read or record, with its labels.
	rules := string(contentOf(t, filepath.Join(dir, "rules.yml")))
	rules = strings.ReplaceAll(rules, `mode="rig"`, `mode="demo"`)
	blank := slices.Concat(dashboardQueries(t, "this-machine"), found(`\b((?:\w+:ommatid_[\w:]+|ommatid_\w+|up\b)(?:\{.*?\})?)`, rules))
	defer func() {
		if len(blank) > 0 {
			t.Logf("no data from:\n%s", strings.Join(blank, "\n"))
		}
	}()
	eventually(t, "data from every query", func() bool {
		time.Sleep(time.Second)
		blank = server.blank(blank, time.Now())
		return len(blank) == 0
	})

	exposition := demo.get("/metrics")
	if complaints := promtool(t, exposition, "check", "metrics"); complaints != "" {
		t.Errorf("promtool check metrics:\n%s", complaints)
	}
	documented := found("(?m)^\\| `(\\w+)` \\|", string(contentOf(t, clitest.Root("docs", "metrics.md"))))
	for _, name := range found(`(?m)^# TYPE ommatid_(\w+)`, exposition) {
		if !slices.Contains(documented, name) {
			t.Errorf("docs/metrics.md does not list %s", name)
		}
	}
	demo.stop()
}
