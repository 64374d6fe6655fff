package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"

	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/internal/pinned"
)

// listen opens a TCP address, with TLS unless it is loopback or --no-tls says otherwise, and returns its URL.
func (f *serveFlags) listen(ctx context.Context) (net.Listener, string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.address)
	if err != nil {
		return nil, "", err
	}
	address := reachable(listener.Addr().(*net.TCPAddr))
	if f.certificate == "" && (f.noTLS || server.Local(listener.Addr())) {
		return listener, "ws://" + address, nil
	}
	certificate, pin, err := f.loadCertificate()
	if err != nil {
		_ = listener.Close()
		return nil, "", err
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	return tls.NewListener(listener, config), "wss://" + address + pin, nil
}

// loadCertificate also returns the end of the URL. A certificate that an authority renews cannot be pinned.
func (f *serveFlags) loadCertificate() (certificate tls.Certificate, pin string, err error) {
	if f.certificate != "" {
		certificate, err = tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return certificate, "", fmt.Errorf("cannot use the certificate: %w", err)
		}
		return certificate, "", nil
	}
	certificate, err = pinned.Certificate()
	if err != nil {
		return certificate, "", err
	}
	return certificate, "#" + pinned.Fragment(certificate), nil
}

// reachable replaces 0.0.0.0, to which nobody can connect, with an address of this machine.
func reachable(address *net.TCPAddr) string {
	if !address.IP.IsUnspecified() {
		return address.String()
	}
	return net.JoinHostPort(machineAddress().String(), strconv.Itoa(address.Port))
}

// machineAddress is that of the first working network interface, in IPv4 if any has one.
func machineAddress() net.IP {
	var found []net.IP
	interfaces, _ := net.Interfaces()
	for _, each := range interfaces {
		if each.Flags&net.FlagRunning == 0 || each.Flags&net.FlagLoopback != 0 {
			continue
		}
		addresses, _ := each.Addrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
				found = append(found, network.IP)
			}
		}
	}
	for _, ip := range found {
		if ip.To4() != nil {
			return ip
		}
	}
	if len(found) > 0 {
		return found[0]
	}
	return net.IPv4(127, 0, 0, 1)
}
