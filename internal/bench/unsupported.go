//go:build !linux || !cgo

// Command bench compares govlint with its peers. It needs Linux and cgo.
package main

import "log"

func main() {
	log.Fatal("the benchmark needs Linux, for peak memory, and cgo, for PostgreSQL's parser")
}
