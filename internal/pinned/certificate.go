package pinned

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/peekgym/peekgym/internal/configdir"
)

// Certificate returns this user's own certificate. It is made once and kept, so that a URL outlives a restart.
func Certificate() (tls.Certificate, error) {
	path, err := configdir.Path("certificate.pem")
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("cannot keep a certificate: %w", err)
	}
	if _, err := os.Stat(path); err != nil {
		if err := create(path); err != nil {
			return tls.Certificate{}, fmt.Errorf("cannot keep a certificate: %w", err)
		}
	}
	certificate, err := tls.LoadX509KeyPair(path, path)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("cannot use %s: %w; delete it to get a new certificate, with a new pin", path, err)
	}
	return certificate, nil
}

func create(path string) error {
	content, err := selfSigned()
	if err != nil {
		return err
	}
	draft, err := configdir.Draft(path, content)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	// A link never replaces a file, so servers that start together agree on one certificate.
	err = os.Link(draft, path)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(draft, path) // Some file systems have no links.
}

// selfSigned returns a new certificate and its key, as PEM.
func selfSigned() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "peekgym"},
		NotBefore:   time.Now().AddDate(0, 0, -1),
		NotAfter:    time.Now().AddDate(100, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	public, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	content := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public})
	return append(content, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), nil
}
