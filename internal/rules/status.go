package rules

// SameIfKept reports whether an optional count in a status needs no write. Some API servers drop such a field, so a stored
// nil counts as the same, or else we would write for ever. The field is still sent with any other change to the status.
func SameIfKept(stored, computed *int32) bool {
	return stored == nil || (computed != nil && *stored == *computed)
}
