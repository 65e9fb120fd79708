package podwire

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Fields are the parts of a message to keep, by their numbers in the API's generated.proto. nil keeps a field whole.
type Fields map[protowire.Number]Fields

// union returns the fields to decode, which are the metadata and those of every selection, and the names of the selections.
func union(selections []Selection) (all Fields, names []string) {
	all = Fields{1: nil}
	for _, selection := range selections {
		all.add(selection.Fields())
		names = append(names, selection.Name)
	}
	return all, names
}

func (f Fields) add(more Fields) {
	for number, parts := range more {
		if known, found := f[number]; !found || parts == nil {
			f[number] = parts
		} else if known != nil {
			// A selection may use one Fields value for several fields. Copy it, so that adding to this field leaves the
			// others alone.
			f[number] = maps.Clone(known)
			f[number].add(parts)
		}
	}
}

const (
	listMetadata = 1
	listItem     = 2
)

// listOf keeps the metadata of a list, and those fields of each item.
func listOf(item Fields) Fields { return Fields{listMetadata: nil, listItem: item} }

// prune appends to kept the wanted fields of message.
func (f Fields) prune(kept, message []byte) ([]byte, error) {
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
func (f Fields) pruneNested(kept, field []byte) ([]byte, error) {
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
