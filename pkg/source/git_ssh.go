package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	hostdb "github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

func (c *gitClient) openSSH(ctx context.Context, repository *url.URL, service string) (*gitSession, error) {
	client, err := c.dialSSH(ctx, repository)
	if err != nil {
		return nil, err
	}
	session, err := client.NewSession()
	if err != nil {
		return nil, err
	}
	stdin, inErr := session.StdinPipe()
	stdout, outErr := session.StdoutPipe()
	stderr, errErr := session.StderrPipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return nil, err
	}
	path := repository.Path
	if strings.HasPrefix(path, "/~") {
		path = path[1:]
	}
	if err := session.Start(service + " '" + strings.ReplaceAll(path, "'", `'\''`) + "'"); err != nil {
		return nil, err
	}

	answer := bufio.NewReader(stdout)
	refs, err := readRefs(answer)
	if errors.Is(err, packp.ErrEmptyInput) {
		if reason, _ := io.ReadAll(io.LimitReader(stderr, 300)); len(reason) > 0 {
			return nil, fmt.Errorf("the server said: %s", reason)
		}
	}
	if err != nil {
		return nil, err
	}
	return &gitSession{refs: refs, send: func(request *bytes.Buffer) (io.Reader, error) {
		_, err := request.WriteTo(stdin)
		return answer, err
	}}, nil
}

// dialSSH logs in. The connection closes when ctx ends.
func (c *gitClient) dialSSH(ctx context.Context, repository *url.URL) (*ssh.Client, error) {
	address := hostPort(repository)
	if !strings.EqualFold(repository.Hostname(), c.home.Hostname()) || c.home.Scheme == "ssh" && address != hostPort(c.home) {
		return nil, fmt.Errorf("the SSH key is for %s and is not offered to %s", c.home.Host, repository.Host)
	}
	signer, err := c.credentials.signer()
	if err != nil {
		return nil, err
	}
	config := &ssh.ClientConfig{
		User: cmp.Or(repository.User.Username(), "git"),
		Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)},
	}
	if err := c.verifyHost(config, address); err != nil {
		return nil, err
	}

	conn, err := c.credentials.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err := conn.SetDeadline(time.Now().Add(answerTimeout)); err != nil {
		return nil, err
	}
	secured, channels, requests, err := ssh.NewClientConn(conn, address, config)
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(secured, channels, requests), conn.SetDeadline(time.Time{})
}

func (c Credentials) signer() (ssh.Signer, error) {
	if c.SSHKey == "" {
		return nil, errors.New("an SSH URL needs a private key in the credentials")
	}
	signer, err := ssh.ParsePrivateKey([]byte(c.SSHKey))
	var locked *ssh.PassphraseMissingError
	if errors.As(err, &locked) && c.SSHPassphrase != "" {
		signer, err = ssh.ParsePrivateKeyWithPassphrase([]byte(c.SSHKey), []byte(c.SSHPassphrase))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the SSH key: %w", err)
	}
	return signer, nil
}

// verifyHost makes config accept only the host's known or pinned key.
func (c *gitClient) verifyHost(config *ssh.ClientConfig, address string) error {
	known, err := parseKnownHosts(c.credentials.KnownHosts)
	if err != nil {
		return err
	}
	// Otherwise the server may show a kind of key that is not listed.
	config.HostKeyAlgorithms = known.HostKeyAlgorithms(address)
	config.HostKeyCallback = func(_ string, remote net.Addr, key ssh.PublicKey) error {
		err := known.HostKeyCallback()(address, remote, key)
		changed := hostdb.IsHostKeyChanged(err)
		if hostdb.IsHostUnknown(err) {
			if !c.credentials.PinFirstHostKey {
				return fmt.Errorf("host key %s of %s is not in known_hosts", ssh.FingerprintSHA256(key), address)
			}
			// Whoever chooses a proxy chooses the key that it shows, and must not pin that for everyone.
			pinned, _ := c.fetcher.hostKeys.LoadOrStore([2]string{c.credentials.Proxy, address}, string(key.Marshal()))
			changed, err = pinned != string(key.Marshal()), nil
		}
		if changed {
			return fmt.Errorf("the host key of %s has changed to %s; if that is expected, put the new key in known_hosts", address, ssh.FingerprintSHA256(key))
		}
		if err == nil {
			c.hostKey = knownhosts.Line([]string{address}, key)
		}
		return err
	}
	return nil
}

// parseKnownHosts goes through a file, which is all that the library reads.
func parseKnownHosts(text string) (*hostdb.HostKeyDB, error) {
	file, err := os.CreateTemp("", "axle-known-hosts-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	known, err := hostdb.NewDB(file.Name())
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "knownhosts: "+file.Name(), "known_hosts"))
	}
	return known, nil
}
