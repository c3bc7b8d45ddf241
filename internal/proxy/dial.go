// Package proxy holds connections to the hosts that are granted: a [Dialer]
// for svm's own requests, and a [Server] that is a confined child's way out.
package proxy

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/svm/svm/ir"
)

// dialTimeout bounds the attempt on one address, so that the next gets a turn.
const dialTimeout = 10 * time.Second

// A Dialer connects only to what Allow grants. It resolves a name once and
// dials the addresses that it checked, so a second answer cannot redirect it.
type Dialer struct {
	// Allow reports whether a host is granted on a port. The host is a lower-case
	// name without a final dot, or a canonical address without brackets. When a
	// granted name resolves to a special address, Allow is asked about that
	// address too. It is called for each connection, so grants may widen.
	Allow func(host string, port int) bool
	// Refused, if set, hears of each refusal, possibly from several goroutines.
	Refused func(Refusal)
	// Resolve replaces the system's resolver.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial replaces the system's dialer.
	Dial func(ctx context.Context, addr netip.AddrPort) (net.Conn, error)
}

// A Refusal is a connection that was not granted.
type Refusal struct {
	Host string
	Port int
	// Addr is valid if Host is granted but resolved to this special address.
	Addr netip.Addr
}

// Grant returns the grant that would allow the connection.
func (r Refusal) Grant() string {
	host := r.Host
	if r.Addr.IsValid() {
		host = r.Addr.String()
	}
	if _, err := netip.ParseAddr(host); err != nil && (r.Port == 80 || r.Port == 443) {
		return "net:" + host
	}
	return "net:" + net.JoinHostPort(host, strconv.Itoa(r.Port))
}

// Err returns the refusal as an [ir.ECapDenied] that names the grant.
func (r Refusal) Err() *ir.Error {
	err := ir.Errorf(ir.ECapDenied, "%s is not granted", net.JoinHostPort(r.Host, strconv.Itoa(r.Port)))
	if r.Addr.IsValid() {
		err.Message = r.Host + " resolves to " + r.Addr.String() + ", which is not a public address and is not granted"
	}
	err.Fault, err.Caps = ir.FaultPermission, []string{r.Grant()}
	return err.Hintf("add --caps=%s", r.Grant())
}

// DialContext connects over TCP to host:port. It fits http.Transport, whose
// Proxy must then be nil. A refusal is the *ir.Error of [Refusal.Err].
func (d *Dialer) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	host, port, err := splitAddress(address)
	if err != nil {
		return nil, err
	}
	addrs, err := d.check(ctx, host, port)
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, addr := range addrs {
		conn, err := d.dial(ctx, netip.AddrPortFrom(addr, uint16(port)))
		if err == nil {
			return conn, nil
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

// check returns the addresses of host that may be dialled. A name that is not
// granted is never looked up, since a query would carry it out.
func (d *Dialer) check(ctx context.Context, host string, port int) ([]netip.Addr, error) {
	if d.Allow == nil || !d.Allow(host, port) {
		return nil, d.refuse(Refusal{Host: host, Port: port})
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	found, err := d.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	var allowed []netip.Addr
	var refused netip.Addr
	for _, addr := range found {
		addr = addr.Unmap()
		if !special(addr) || d.Allow(addr.String(), port) {
			allowed = append(allowed, addr)
		} else if !refused.IsValid() || addr.Is4() && !refused.Is4() {
			refused = addr
		}
	}
	switch {
	case len(allowed) > 0:
		return allowed, nil
	case refused.IsValid():
		return nil, d.refuse(Refusal{Host: host, Port: port, Addr: refused})
	}
	return nil, &net.DNSError{Err: "no addresses", Name: host, IsNotFound: true}
}

func (d *Dialer) refuse(r Refusal) error {
	if d.Refused != nil {
		d.Refused(r)
	}
	return r.Err()
}

func (d *Dialer) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if d.Resolve != nil {
		return d.Resolve(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func (d *Dialer) dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if d.Dial != nil {
		return d.Dial(ctx, addr)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", addr.String())
}

// splitAddress returns the canonical host and the port. Names are held to
// the characters of DNS, since a refusal puts them into a suggested command.
func splitAddress(address string) (string, int, error) {
	host, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err == nil && portErr == nil && port != 0 {
		if addr, err := netip.ParseAddr(host); err == nil && addr.Zone() == "" {
			return addr.Unmap().String(), int(port), nil
		}
		host = strings.TrimSuffix(strings.ToLower(host), ".")
		if host != "" && len(host) <= 253 && !slices.Contains(strings.Split(host, "."), "") && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == "" {
			return host, int(port), nil
		}
	}
	return "", 0, ir.Errorf(ir.EUsage, "%.300q is not a host and a port", address)
}
