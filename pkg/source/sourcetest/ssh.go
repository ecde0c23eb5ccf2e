package sourcetest

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// SSH serves a Git host's repositories over SSH.
type SSH struct {
	// URL, a slash and a repository's name make that repository's URL.
	URL string
	// Key is the one private key that may log in, in PEM.
	Key string
	// KnownHosts is the line for the server's first host key.
	KnownHosts string

	git     *Git
	user    ssh.PublicKey
	hostKey atomic.Value
}

// SSH starts an SSH server for the host's repositories.
func (g *Git) SSH() *SSH {
	g.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(g.t, err)
	g.t.Cleanup(func() { _ = listener.Close() })

	s := &SSH{URL: "ssh://git@" + listener.Addr().String(), git: g}
	key, signer := s.newKey()
	block, err := ssh.MarshalPrivateKey(key, "")
	check(g.t, err)
	s.Key, s.user = string(pem.EncodeToMemory(block)), signer.PublicKey()
	s.KnownHosts = knownhosts.Line([]string{listener.Addr().String()}, s.ChangeHostKey())

	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	}()
	return s
}

// ChangeHostKey gives the server a new identity.
func (s *SSH) ChangeHostKey() ssh.PublicKey {
	_, signer := s.newKey()
	s.hostKey.Store(signer)
	return signer.PublicKey()
}

func (s *SSH) newKey() (ed25519.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	check(s.git.t, err)
	signer, err := ssh.NewSignerFromKey(key)
	check(s.git.t, err)
	return key, signer
}

func (s *SSH) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), s.user.Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(s.hostKey.Load().(ssh.Signer))
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		if channel, requests, err := offer.Accept(); err == nil {
			go s.session(channel, requests)
		}
	}
}

var gitCommand = regexp.MustCompile(`^git-(upload-pack|receive-pack) '([\w./-]+)'$`)

func (s *SSH) session(channel ssh.Channel, requests <-chan *ssh.Request) {
	defer func() { _ = channel.Close() }()
	for request := range requests {
		var payload struct{ Command string }
		_ = ssh.Unmarshal(request.Payload, &payload) // Other requests match nothing.
		words := gitCommand.FindStringSubmatch(payload.Command)
		if request.Reply(words != nil, nil) != nil || words == nil {
			continue
		}
		command := exec.Command("git", words[1], "."+filepath.Join("/", words[2]))
		command.Dir, command.Env = s.git.root, gitEnvironment()
		command.Stdout, command.Stderr = channel, channel.Stderr()
		// With command.Stdin, Run would wait for the client to hang up.
		stdin, err := command.StdinPipe()
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(stdin, channel)
			_ = stdin.Close()
		}()
		var exit struct{ Status uint32 }
		if command.Run() != nil {
			exit.Status = 1
		}
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
		return
	}
}
