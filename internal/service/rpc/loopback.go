package rpc

import (
	"net/netip"
	"strings"
)

// IsLoopback reports whether a host is this machine, the only place where a secret may travel without TLS.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
