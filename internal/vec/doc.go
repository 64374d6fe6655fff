// Package vec holds general kernels over slices. On amd64 with AVX2 or AVX-512 they
// run as generated assembly; elsewhere, on a slice's last few elements, and under
// the build tag purego they run as portable twins. Those give the same bits,
// except for the float32 kernels of neural networks, which agree to rounding.
package vec

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vec
