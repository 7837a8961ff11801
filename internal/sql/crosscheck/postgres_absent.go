//go:build !cgo || windows

package crosscheck

// PostgreSQL's parser is written in C.
var postgres *grammar
