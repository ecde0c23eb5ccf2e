package backup_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/backup"
)

const (
	header = `{"kind":"AxleBackup","format":1,"id":"A"}` + "\n"
	secret = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s","namespace":"n","uid":"1"},"data":{"key":"aHVudGVyMg=="}}` + "\n"
)

func zipped(t *testing.T, text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	testbed.Must(t, err)
	testbed.Must(t, w.Close())
	return out.Bytes()
}

func TestAnArchiveThatIsCutOrChangedAnywhereIsRefused(t *testing.T) {
	whole := zipped(t, header+secret)
	_, err := backup.Open(bytes.NewReader(whole))
	testbed.Must(t, err)
	// gzip's first ten bytes and the padding before its last eight hold nothing of the content.
	const preamble, trailer = 10, 8
	for i := range whole {
		if _, err := backup.Open(bytes.NewReader(whole[:i])); err == nil {
			t.Errorf("the first %d bytes of %d pass", i, len(whole))
		}
		changed := bytes.Clone(whole)
		changed[i] ^= 1
		if _, err := backup.Open(bytes.NewReader(changed)); err == nil && i >= preamble && (i < len(whole)-trailer-5 || i >= len(whole)-trailer) {
			t.Errorf("a change in byte %d of %d passes", i, len(whole))
		}
	}
}

func TestWhatIsNoUsableBackupIsRefusedWithItsCause(t *testing.T) {
	for want, file := range map[string][]byte{
		"it is not a backup made by axle backup: gzip":  []byte("apiVersion: v1\nkind: List\n"),
		"it is not a backup":                            zipped(t, secret),
		"format 2, and this axle reads format 1":        zipped(t, `{"kind":"AxleBackup","format":2}`+"\nanything"),
		"object 1 lacks":                                zipped(t, header+"{}\n"),
		"it holds Secret n/s twice":                     zipped(t, header+secret+secret),
		"damaged at object 2":                           zipped(t, header+secret+secret[:len(secret)-5]),
		"object 1: it is over the limit of 8 MiB for o": zipped(t, header+strings.Repeat(" ", 9<<20)),
	} {
		if _, err := backup.Open(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "aHVud") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
