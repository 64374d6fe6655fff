package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics are read from what the server counts anyway, so they add nothing to a step.
type metrics struct {
	// public leaves out what tells of other people's runs.
	all, public http.Handler
	refusals    *prometheus.CounterVec
}

func newMetrics(s *Server) metrics {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauge(process, "peekgym_connections", "Open connections.", s.open.Load)
	gauge(process, "peekgym_reserved_bytes", "Memory that counts against the server's limit.", s.reserved.Load)
	refusals := promauto.With(process).NewCounterVec(
		prometheus.CounterOpts{Name: "peekgym_errors_total", Help: "Refused requests and handshakes."}, []string{"code"})

	runs := prometheus.NewRegistry()
	gauge(runs, "peekgym_environments", "Live environments.", func() int64 { return s.directory.census().envs })
	gauge(runs, "peekgym_lanes", "Lanes of live environments.", func() int64 { return s.directory.census().lanes })
	promauto.With(runs).NewCounterFunc(prometheus.CounterOpts{Name: "peekgym_steps_total", Help: "Step requests."},
		func() float64 { return float64(s.directory.census().steps) })

	options := promhttp.HandlerOpts{MaxRequestsInFlight: 8, DisableCompression: true}
	return metrics{
		all:      promhttp.HandlerFor(prometheus.Gatherers{process, runs}, options),
		public:   promhttp.HandlerFor(process, options),
		refusals: refusals,
	}
}

func gauge(registry *prometheus.Registry, name, help string, read func() int64) {
	promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
}
