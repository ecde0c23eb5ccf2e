package payload

// ChunkNames names the Payloads that Chunks would return, without compressing them.
func (a *Archive) ChunkNames() []string {
	names := make([]string, (len(a.tar)+chunkSize-1)/chunkSize)
	for i := range names {
		names[i] = chunkName(a.Digest, i)
	}
	return names
}
