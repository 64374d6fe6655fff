// Package pinned gives TLS with no authority: a URL ends in the hash of the one certificate that it trusts.
package pinned

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const prefix = "sha256="

// Fragment is what follows the # in a URL that pins a certificate.
func Fragment(certificate tls.Certificate) string {
	return fmt.Sprintf("%s%x", prefix, sha256.Sum256(certificate.Certificate[0]))
}

// Config trusts the certificate that a fragment names, and no other.
func Config(fragment string) (*tls.Config, error) {
	digits, found := strings.CutPrefix(fragment, prefix)
	pin, err := hex.DecodeString(digits)
	if !found || err != nil || len(pin) != sha256.Size {
		return nil, errors.New("a pin is #sha256= and 64 hexadecimal digits; copy the whole URL that the server printed")
	}
	return &tls.Config{
		// The pin takes the place of the checks on the name, the dates and the authority.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			shown := sha256.Sum256(state.PeerCertificates[0].Raw)
			if !bytes.Equal(shown[:], pin) {
				return errors.New("its certificate does not match the URL's pin; use the URL that the server printed")
			}
			return nil
		},
	}, nil
}
