package manifest

import (
	"errors"
	"fmt"
)

// Limits on one document.
const (
	MaxDocumentBytes = 16 << 20
	MaxNesting       = 200
	// MaxEntries bounds memory where bytes cannot: a YAML parser takes some hundred bytes for an entry of two.
	MaxEntries = 600_000
)

var (
	errTooLarge = fmt.Errorf("the document exceeds the limit of %d MiB", MaxDocumentBytes>>20)
	errTooDeep  = fmt.Errorf("the document exceeds the nesting limit of %d levels", MaxNesting)
	errTooDense = fmt.Errorf("the document exceeds the limit of %d keys and list items", MaxEntries)
	errAliases  = errors.New("the document exceeds the alias limit: nearly all of it is copies made by aliases")
)

// CheckSize refuses a document that is too large to be given to a YAML parser.
func CheckSize(text []byte) error {
	switch {
	case len(text) > MaxDocumentBytes:
		return errTooLarge
	case len(text) > MaxEntries && Entries(text) > MaxEntries:
		return errTooDense
	}
	return nil
}

// Entries is the most keys and list items that YAML or JSON text can hold. It counts the punctuation that can start
// one, inside strings too.
func Entries(text []byte) (count int) {
	for i, c := range text {
		switch c {
		case ',', '[', '{':
			count++
		case ':', '-', '?':
			// Some of YAML's line breaks lie outside ASCII.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				count++
			}
		}
	}
	return count
}
