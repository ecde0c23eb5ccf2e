//go:build race

package testbed

// The race detector makes hashing and compressing a large source some ten times slower.
func init() { patience *= 5 }
