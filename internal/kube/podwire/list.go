package podwire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReadList calls each for the pods of a protobuf PodList as they arrive, pruned as by Codecs, and returns the list's
// version. Only one pod is in memory at a time. After an error, the pods so far are not the whole list.
func ReadList(stream io.Reader, selections []Selection, each func(*Pod)) (version string, err error) {
	content, err := openEnvelope(bufio.NewReader(stream))
	if err != nil {
		return "", err
	}
	wanted, names := union(selections)
	var (
		list   = bufio.NewReader(content)
		meta   metav1.ListMeta
		value  bytes.Buffer
		pruned []byte
	)
	for content.N > 0 || list.Buffered() > 0 {
		number, err := readField(list, &value)
		switch {
		case err != nil:
		case number == listMetadata:
			err = meta.Unmarshal(value.Bytes())
		case number == listItem:
			pod := &corev1.Pod{}
			pruned, err = wanted.prune(pruned[:0], value.Bytes())
			if err = errors.Join(err, pod.Unmarshal(pruned)); err == nil {
				each(newPod(pod, names))
			}
		}
		if err != nil {
			return "", err
		}
	}
	return meta.ResourceVersion, nil
}

// openEnvelope reads the header of the protobuf envelope, and returns a reader for the list inside. The length in the header
// lets us tell a complete list from one that broke off between two pods.
func openEnvelope(stream *bufio.Reader) (*io.LimitedReader, error) {
	want := protowire.AppendTag(header("PodList"), 2, protowire.BytesType)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(stream, got); err != nil {
		return nil, err
	}
	if !bytes.Equal(got, want) {
		return nil, errors.New("the reply is not a PodList in protobuf")
	}
	size, err := binary.ReadUvarint(stream)
	return &io.LimitedReader{R: stream, N: int64(size)}, err
}

func readField(message *bufio.Reader, value *bytes.Buffer) (protowire.Number, error) {
	tag, err := binary.ReadUvarint(message)
	if err != nil {
		return 0, err
	}
	number, wireType := protowire.DecodeTag(tag)
	if wireType != protowire.BytesType {
		return 0, errors.New("the list has a field that is not a message")
	}
	size, err := binary.ReadUvarint(message)
	if err != nil {
		return 0, err
	}
	value.Reset()
	_, err = io.CopyN(value, message, int64(size))
	return number, err
}
