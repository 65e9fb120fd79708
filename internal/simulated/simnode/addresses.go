package simnode

import (
	"net/netip"
	"sync"
)

// An addressPool hands out the addresses of a network in order, and none twice.
type addressPool struct {
	network netip.Prefix

	mu   sync.Mutex
	last netip.Addr
}

func (p *addressPool) next() netip.Addr {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.last.IsValid() {
		p.last = p.network.Addr()
	}
	p.last = p.last.Next()
	return p.last
}

// skipPast makes the pool go on after an address that is in use, as from an earlier simulation.
func (p *addressPool) skipPast(address string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ip, err := netip.ParseAddr(address); err == nil && p.network.Contains(ip) && p.last.Less(ip) {
		p.last = ip
	}
}
