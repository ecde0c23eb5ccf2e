package faults

import (
	"net"
	"sync"
	"testing"
	"time"

	"github.com/axlefleet/axle/internal/testbed"
)

// trouble is a way in which a link fails.
type trouble int

const (
	// cut resets every connection, new ones too.
	cut trouble = iota
	// stalled holds all data, so that neither end can tell.
	stalled
	// delayed adds latency to each read.
	delayed
	// deaf passes requests on and loses their replies, so that a client cannot know what it has written.
	deaf
	troubles
)

const latency = 250 * time.Millisecond

// link is a TCP proxy on loopback that fails on request.
type link struct {
	address string
	// target is asked for each connection, since a restarted server has another port.
	target func() (string, error)

	mu    sync.Mutex
	until [troubles]time.Time
	open  map[*net.TCPConn]bool
}

func newLink(t *testing.T, target func() (string, error)) *link {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testbed.Must(t, err)
	l := &link{address: listener.Addr().String(), target: target, open: map[*net.TCPConn]bool{}}
	t.Cleanup(func() {
		_ = listener.Close()
		l.suffer(cut, time.Hour)
	})
	go func() {
		for {
			client, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			go l.serve(client)
		}
	}()
	return l
}

func (l *link) suffer(kind trouble, d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if end := time.Now().Add(d); end.After(l.until[kind]) {
		l.until[kind] = end
	}
	if kind == cut {
		for client := range l.open {
			reset(client)
		}
	}
}

func (l *link) left(kind trouble) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.until[kind])
}

func (l *link) serve(client *net.TCPConn) {
	l.mu.Lock()
	l.open[client] = true
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, client)
		_ = client.Close()
	}()
	address, err := l.target()
	if err != nil || l.left(cut) > 0 {
		reset(client)
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		reset(client)
		return
	}
	go l.carry(client, server, false)
	l.carry(server, client, true)
}

func (l *link) carry(from, to net.Conn, replies bool) {
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		time.Sleep(l.left(stalled))
		if l.left(delayed) > 0 {
			time.Sleep(latency)
		}
		if left := l.left(deaf); replies && left > 0 {
			time.Sleep(left)
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func reset(conn *net.TCPConn) {
	_ = conn.SetLinger(0)
	_ = conn.Close()
}
