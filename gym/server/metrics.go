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
	http.Handler
	refusals *prometheus.CounterVec
}

func newMetrics(s *Server) metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	gauge := func(name, help string, read func() int64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge("peekgym_connections", "Open connections.", s.open.Load)
	gauge("peekgym_reserved_bytes", "Memory that counts against the server's limit.", s.reserved.Load)
	gauge("peekgym_environments", "Live environments.", func() int64 { return s.directory.census().envs })
	gauge("peekgym_lanes", "Lanes of live environments.", func() int64 { return s.directory.census().lanes })
	with.NewCounterFunc(prometheus.CounterOpts{Name: "peekgym_steps_total", Help: "Step requests."},
		func() float64 { return float64(s.directory.census().steps) })
	return metrics{
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8, DisableCompression: true}),
		with.NewCounterVec(prometheus.CounterOpts{Name: "peekgym_errors_total", Help: "Refused requests and handshakes."}, []string{"code"}),
	}
}
