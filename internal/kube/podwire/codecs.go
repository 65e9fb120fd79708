// Package podwire decodes only the parts of a pod that we read. Most of a pod is containers and volumes,
// and building those just to drop them would be most of our work.
package podwire

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// Codecs are client-go's, except that a pod that arrives as protobuf is a Pod with just these selections.
// Without any, pods stay whole.
func Codecs(selections ...Selection) runtime.NegotiatedSerializer {
	if len(selections) == 0 {
		return scheme.Codecs.WithoutConversion()
	}
	wanted, names := union(selections)
	// The envelope has the type in field 1 and the object in field 2, just where a list has its metadata and items.
	return &codecs{NegotiatedSerializer: scheme.Codecs.WithoutConversion(), selections: names, shapes: []shape{
		{header: header("Pod"), wanted: listOf(wanted)},
		{header: header("PodList"), wanted: listOf(listOf(wanted))},
	}}
}

type codecs struct {
	runtime.NegotiatedSerializer
	selections []string
	shapes     []shape
	buffers    sync.Pool
}

// A shape is what to keep of the envelopes that begin with header.
type shape struct {
	header []byte
	wanted Fields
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
	// The buffer can be reused afterwards, as decoded objects keep no reference to it.
	defer d.codecs.buffers.Put(buffer)
	var err error
	if *buffer, err = d.codecs.shapes[at].wanted.prune(append((*buffer)[:0], magic...), data[len(magic):]); err != nil {
		return nil, nil, fmt.Errorf("decoding a pod: %w", err)
	}
	pruned, kind, err := d.whole.Decode(*buffer, defaults, nil)
	if err != nil {
		return nil, kind, err
	}
	return d.codecs.wrap(pruned), kind, nil
}

// wrap converts a pruned corev1.Pod, or a list of them, to our Pod type, so that nobody mistakes it for a whole pod.
func (c *codecs) wrap(pruned runtime.Object) runtime.Object {
	pods, isList := pruned.(*corev1.PodList)
	if !isList {
		return newPod(pruned.(*corev1.Pod), c.selections)
	}
	list := &metainternalversion.List{ListMeta: pods.ListMeta}
	for _, pod := range pods.Items {
		list.Items = append(list.Items, newPod(&pod, c.selections))
	}
	return list
}
