package run

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"syscall"
)

// A meter cuts a connection on which one response is too large. MySQL's driver would read a row of any size into memory.
type meter struct {
	limit    int
	exceeded atomic.Bool
}

func (m *meter) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &meteredConn{Conn: conn, meter: m}, nil
}

type meteredConn struct {
	net.Conn
	meter *meter
	// received counts the bytes since the last request.
	received atomic.Int64
}

func (c *meteredConn) Write(p []byte) (int, error) {
	c.received.Store(0)
	return c.Conn.Write(p)
}

func (c *meteredConn) Read(p []byte) (int, error) {
	if c.received.Load() > int64(c.meter.limit) {
		c.meter.exceeded.Store(true)
		return 0, errors.New("the response is too large")
	}
	n, err := c.Conn.Read(p)
	c.received.Add(int64(n))
	return n, err
}

// SyscallConn lets the driver see that the server has closed an idle connection.
func (c *meteredConn) SyscallConn() (syscall.RawConn, error) {
	return c.Conn.(syscall.Conn).SyscallConn() // TCP and Unix connections have one
}
