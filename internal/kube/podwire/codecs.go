// Package podwire decodes only the parts of a pod that we read. Most of a pod is containers and volumes,
// and building those just to drop them would be most of our work.
package podwire

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// Codecs are client-go's, except that a pod that arrives as protobuf has only its metadata and what record.NewPod reads.
// Such a pod must never be sent back.
func Codecs() runtime.NegotiatedSerializer {
	// The envelope has the type in field 1 and the object in field 2, just where a list has its metadata and items.
	return &codecs{NegotiatedSerializer: scheme.Codecs.WithoutConversion(), shapes: []shape{
		{header: header("Pod"), wanted: listOf(podFields())},
		{header: header("PodList"), wanted: listOf(listOf(podFields()))},
	}}
}

type codecs struct {
	runtime.NegotiatedSerializer
	shapes  []shape
	buffers sync.Pool
}

// A shape is what to keep of the envelopes that begin with header.
type shape struct {
	header []byte
	wanted fields
}

const magic = "k8s\x00"

func header(kind string) []byte {
	field := func(to []byte, number protowire.Number, value string) []byte {
		return protowire.AppendString(protowire.AppendTag(to, number, protowire.BytesType), value)
	}
	return field([]byte(magic), 1, string(field(field(nil, 1, "v1"), 2, kind)))
}

func (c *codecs) DecoderToVersion(serializer runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	return decoder{codecs: c, whole: c.NegotiatedSerializer.DecoderToVersion(serializer, version)}
}

type decoder struct {
	codecs *codecs
	whole  runtime.Decoder
}

func (d decoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	at := slices.IndexFunc(d.codecs.shapes, func(s shape) bool { return bytes.HasPrefix(data, s.header) })
	if at < 0 {
		return d.whole.Decode(data, defaults, into)
	}
	buffer, reused := d.codecs.buffers.Get().(*[]byte)
	if !reused {
		buffer = new([]byte)
	}
	// Decoding copies all that it keeps.
	defer d.codecs.buffers.Put(buffer)
	var err error
	if *buffer, err = d.codecs.shapes[at].wanted.prune(append((*buffer)[:0], magic...), data[len(magic):]); err != nil {
		return nil, nil, fmt.Errorf("decoding a pod: %w", err)
	}
	return d.whole.Decode(*buffer, defaults, into)
}
