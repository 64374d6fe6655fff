// Package shared makes memory that another process of the same user can map.
package shared

// Memory is a mapped file that has no name but Path, and dies with its last user.
type Memory struct {
	Bytes []byte
	Path  string
	// Close unmaps Bytes, which must not be used again.
	Close func()
}
