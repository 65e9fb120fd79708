package slim

import (
	"slices"
	"unique"
)

// A chunk ends where the bytes just before happen to hash to zero, which is about every 256 bytes. The cuts so depend on the
// content and not on its offset, and an edit changes only the chunk that it falls in.
const (
	shortestChunk = 128
	longestChunk  = 2048
	hashFactor    = 0x9E3779B1
	hashShift     = 24
)

// Bytes is immutable data that shares its memory with any similar data. The revisions of one workload differ in little more
// than an image, so ten of them take hardly more than one.
type Bytes struct {
	chunks []unique.Handle[string]
}

// NewBytes copies data.
func NewBytes(data []byte) Bytes {
	var chunks []unique.Handle[string]
	for rest := data; len(rest) > 0; {
		length := chunkLength(rest)
		chunks, rest = append(chunks, unique.Make(string(rest[:length]))), rest[length:]
	}
	return Bytes{chunks: slices.Clone(chunks)} // Without the room that append has left.
}

func chunkLength(data []byte) int {
	data = data[:min(len(data), longestChunk)]
	var hash uint32
	for i, b := range data {
		// The shift makes the hash forget all but the last 32 bytes.
		hash = hash<<1 + uint32(b)*hashFactor
		if i >= shortestChunk && hash>>hashShift == 0 {
			return i + 1
		}
	}
	return len(data)
}

// Raw returns a copy of the data.
func (b Bytes) Raw() []byte {
	size := 0
	for _, chunk := range b.chunks {
		size += len(chunk.Value())
	}
	data := make([]byte, 0, size)
	for _, chunk := range b.chunks {
		data = append(data, chunk.Value()...)
	}
	return data
}

// Equal reports whether the two hold the same data.
func (b Bytes) Equal(other Bytes) bool { return slices.Equal(b.chunks, other.chunks) }
