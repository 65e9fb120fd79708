package podwire

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// fields are the parts of a message to keep, by their numbers in the API's generated.proto. nil keeps a field whole.
type fields map[protowire.Number]fields

// podFields are what record.NewPod reads, and all of the metadata.
func podFields() fields {
	containerStatus := fields{
		1: nil, // name
		2: nil, // state
		5: nil, // restartCount
	}
	return fields{
		1: nil, // metadata
		2: { // spec
			10: nil,               // nodeName
			18: {1: {1: nil}},     // affinity: nodeAffinity, its required terms
			20: {1: nil, 24: nil}, // initContainers: name, restartPolicy
		},
		3: { // status
			1:  nil,                      // phase
			2:  {1: nil, 2: nil, 4: nil}, // conditions: type, status, lastTransitionTime
			3:  nil,                      // message
			4:  nil,                      // reason
			7:  nil,                      // startTime
			8:  containerStatus,          // containerStatuses
			10: containerStatus,          // initContainerStatuses
		},
	}
}

const (
	listMetadata = 1
	listItem     = 2
)

// listOf keeps the metadata of a list, and those fields of each item.
func listOf(item fields) fields { return fields{listMetadata: nil, listItem: item} }

// prune appends to kept the wanted fields of message.
func (f fields) prune(kept, message []byte) ([]byte, error) {
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		field := message[:size]
		message = message[size:]
		switch parts, wanted := f[number]; {
		case !wanted:
		case parts == nil || wireType != protowire.BytesType:
			kept = append(kept, field...)
		default:
			var err error
			if kept, err = parts.pruneNested(kept, field); err != nil {
				return nil, err
			}
		}
	}
	return kept, nil
}

// pruneNested is prune for a well-formed field that holds a message.
func (f fields) pruneNested(kept, field []byte) ([]byte, error) {
	_, _, tagSize := protowire.ConsumeTag(field)
	message, _ := protowire.ConsumeBytes(field[tagSize:])
	kept = append(kept, field[:tagSize]...)
	start := len(kept)
	kept, err := f.prune(kept, message)
	if err != nil {
		return nil, err
	}
	var length [10]byte
	return slices.Insert(kept, start, protowire.AppendVarint(length[:0], uint64(len(kept)-start))...), nil
}
