package rules

// SameIfKept compares an optional count that some servers drop from a status. If the stored one is nil, that
// may be why, and it is no reason to write: the field goes along with the next write that has one.
func SameIfKept(stored, computed *int32) bool {
	return stored == nil || computed != nil && *stored == *computed
}
