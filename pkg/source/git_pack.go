package source

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// historyFactor is how much larger than a snapshot a whole history may be.
const historyFactor = 8

// packRequest says what to download.
type packRequest struct {
	wants []plumbing.Hash
	// have is a commit whose files need not be sent again, if any.
	have plumbing.Hash
	// depth is a number of commits; zero is the whole history.
	depth int
}

// pack is the objects that a server sent.
type pack struct {
	*packfile.Packfile
	spool *spool
	sizes map[plumbing.Hash]int64
}

func (s *gitSession) download(request packRequest, l limits) (*pack, error) {
	offered := s.refs.Capabilities
	if !offered.Supports(capability.Shallow) {
		request = packRequest{wants: request.wants}
	}
	body, err := request.encode(offered)
	if err != nil {
		return nil, err
	}
	answer, err := s.send(body)
	if err != nil {
		return nil, err
	}
	answer = bufio.NewReader(answer)
	if err := skipNegotiation(answer); err != nil {
		return nil, err
	}
	if offered.Supports(capability.Sideband64k) {
		answer = sideband.NewDemuxer(sideband.Sideband64k, answer)
	}

	p := &pack{spool: &spool{}}
	err = checkPack(io.TeeReader(answer, p.spool), l, cmp.Or(request.depth, historyFactor))
	if err == nil {
		err = p.index()
	}
	if err != nil {
		p.spool.discard()
		return nil, fmt.Errorf("downloading: %w", err)
	}
	return p, nil
}

func (r packRequest) encode(offered *capability.List) (*bytes.Buffer, error) {
	request := packp.NewUploadRequest()
	request.Wants, request.Depth = r.wants, packp.DepthCommits(r.depth)
	// Azure DevOps serves no client that lacks multi_ack_detailed.
	for _, c := range []capability.Capability{capability.MultiACKDetailed, capability.Sideband64k, capability.OFSDelta, capability.Shallow, capability.NoProgress} {
		if offered.Supports(c) {
			if err := request.Capabilities.Set(c); err != nil {
				return nil, err
			}
		}
	}
	lines := []string{"done\n"}
	if !r.have.IsZero() {
		request.Shallows = []plumbing.Hash{r.have}
		lines = []string{"have " + r.have.String() + "\n", "done\n"}
	}
	body := &bytes.Buffer{}
	if err := request.Encode(body); err != nil {
		return nil, err
	}
	return body, pktline.NewEncoder(body).EncodeString(lines...)
}

// skipNegotiation reads up to the pack, which follows "NAK" or a bare "ACK ID".
func skipNegotiation(answer io.Reader) error {
	lines := pktline.NewScanner(answer)
	for lines.Scan() {
		words := strings.Fields(string(lines.Bytes()))
		if len(words) == 1 && words[0] == "NAK" || len(words) == 2 && words[0] == "ACK" {
			return nil
		}
	}
	return cmp.Or(lines.Err(), errors.New("the server sent no objects"))
}

// checkPack reads a pack as it arrives and stops at the first header that takes
// it past factor times the limits, before anything is unpacked into memory.
func checkPack(r io.Reader, l limits, factor int) error {
	room := l.bytes * int64(factor)
	scanner := packfile.NewScanner(&capped{r, room + 1<<20, l.tooLarge()})
	_, count, err := scanner.Header()
	if err != nil {
		return err
	}
	// As many directories as files are allowed, and a commit and its root.
	if int64(count) > int64(2*l.files+2)*int64(factor) {
		return l.tooMany()
	}
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return err
		}
		size := header.Length
		if err := l.checkObject(size, room); err != nil {
			return err
		}
		var start deltaHeader
		if _, _, err := scanner.NextObject(&start); err != nil {
			return err
		}
		if header.Type.IsDelta() {
			size = start.resultSize()
		}
		if err := l.checkObject(size, room); err != nil {
			return err
		}
		room -= size
	}
	_, err = scanner.Checksum()
	return err
}

// checkObject also limits one object, since go-git holds each in memory whole.
func (l limits) checkObject(size, room int64) error {
	switch largest := max(l.bytes/4, maxFileBytes); {
	case size < 0 || size > min(room, l.bytes):
		return l.tooLarge()
	case size > largest:
		return &LimitError{flagMaxBytes, fmt.Sprintf("%d MiB for one file in Git, a quarter of that for the whole", largest>>20)}
	}
	return nil
}

// deltaHeader keeps the first bytes written to it, which in a delta are the
// sizes of its base and of its result.
type deltaHeader []byte

func (d *deltaHeader) Write(p []byte) (int, error) {
	*d = append(*d, p[:min(len(p), 2*binary.MaxVarintLen64-len(*d))]...)
	return len(p), nil
}

func (d *deltaHeader) resultSize() int64 {
	_, n := binary.Uvarint(*d)
	if n <= 0 {
		return -1
	}
	size, n := binary.Uvarint((*d)[n:])
	if n <= 0 {
		return -1
	}
	return int64(size)
}

func (p *pack) index() error {
	writer := &idxfile.Writer{}
	p.sizes = map[plumbing.Hash]int64{}
	parser, err := packfile.NewParser(packfile.NewScanner(p.spool.reader()), writer, &sizer{sizes: p.sizes})
	if err != nil {
		return err
	}
	if _, err := parser.Parse(); err != nil {
		return err
	}
	index, err := writer.Index()
	if err != nil {
		return err
	}
	p.Packfile = packfile.NewPackfileWithCache(index, nil, packReader{SectionReader: p.spool.reader()}, cache.NewObjectLRU(8*cache.MiByte), 0)
	return nil
}

// packReader is as much of a billy.File as reading a pack needs.
type packReader struct {
	*io.SectionReader
	unusedMethods
}

type unusedMethods struct{ billy.File }

// decode reads a commit or a tree.
func (p *pack) decode(id plumbing.Hash, into object.Object) error {
	encoded, err := p.Get(id)
	if err != nil {
		return fmt.Errorf("reading %s %s: %w", into.Type(), id, err)
	}
	return into.Decode(encoded)
}

// findCommit returns the one commit whose hash starts with prefix.
func (p *pack) findCommit(prefix string) (found plumbing.Hash, err error) {
	commits, err := p.GetByType(plumbing.CommitObject)
	if err != nil {
		return found, err
	}
	err = commits.ForEach(func(commit plumbing.EncodedObject) error {
		if strings.HasPrefix(commit.Hash().String(), prefix) {
			if !found.IsZero() {
				return fmt.Errorf("commit %s is ambiguous; give more of its digits", prefix)
			}
			found = commit.Hash()
		}
		return nil
	})
	if err == nil && found.IsZero() {
		err = errNoCommit(prefix)
	}
	return found, err
}
