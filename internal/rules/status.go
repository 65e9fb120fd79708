package rules

// SameIfKept reports whether an optional count in a status needs no write. Some API servers drop such a field,
// so a stored nil counts as the same: writing again would never end. The field goes along with the next write.
func SameIfKept(stored, computed *int32) bool {
	return stored == nil || computed != nil && *stored == *computed
}
