package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/ownerkey"
)

// Local reports whether only this machine can reach an address.
func Local(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return !ok || tcp.IP.IsLoopback()
}

func localHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// forwardingHeaders are what proxies add. Behind one, a request from loopback may come from anywhere.
var forwardingHeaders = []string{"Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip"}

func forwarded(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded-") || slices.Contains(forwardingHeaders, name) {
			return true
		}
	}
	return false
}

// trusts reports whether a request shows the token, or on a server with none the key.
func (s *Server) trusts(r *http.Request) bool {
	if s.Token != "" {
		return sameSecret(bearer(r), s.Token)
	}
	if s.Key == "" {
		return false
	}
	return sameSecret(bearer(r), s.Key) || sameSecret(r.Header.Get(ownerkey.Header), ownerkey.Proof(s.Key, r.RemoteAddr))
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimLeft(token, " ")
}

// admit decides on a request, and gives the HTTP status of a refusal.
func (s *Server) admit(r *http.Request, trusted bool) (int, *gym.Error) {
	if s.Token == "" && !trusted && forwarded(r) {
		return http.StatusUnauthorized, gym.Errorf(wire.Unauthorized, "a request through a proxy needs a token; start the server with --no-tls")
	}
	// A web page can name any host that resolves to this machine, but it cannot send a token.
	if s.Token == "" && !trusted && !localHost(r.Host) {
		return http.StatusForbidden, gym.Errorf(wire.Forbidden, "without a token, this server answers only to localhost")
	}
	// Some libraries send the server's own address as the origin; no page is served from there.
	if origin := r.Header.Get("Origin"); origin != "" {
		if page, err := url.Parse(origin); err != nil || !strings.EqualFold(page.Host, r.Host) {
			return http.StatusForbidden, gym.Errorf(wire.Forbidden, "web pages may not connect to this server")
		}
	}
	if s.Token != "" && !trusted {
		return http.StatusUnauthorized, gym.Errorf(wire.Unauthorized, "the token is missing or wrong; set PEEKGYM_TOKEN to the server's")
	}
	if offered := websocket.Subprotocols(r); len(offered) > 0 && !slices.Contains(offered, wire.Protocol) {
		return http.StatusBadRequest, gym.Errorf(wire.WrongProtocol,
			"the server speaks protocol %s and the client %.60s; install the same version of peekgym on both",
			wire.Protocol, strings.Join(offered, ", "))
	}
	return http.StatusOK, nil
}

// sameSecret compares hashes, so that its time shows neither the secret's text nor its length.
func sameSecret(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
