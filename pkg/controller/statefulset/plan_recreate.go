package statefulset

// planRecreate is the first half of the Recreate strategy: every outdated pod is deleted, and no pod
// is created until they are all gone. After that, the pod management policy fills the ordinals as usual.
func (s *snapshot) planRecreate() (d decision) {
	for _, m := range s.members {
		if s.outdated(m) {
			d.add(s.remove(m, s.replacementReason(), "it is outdated, and Recreate deletes all such pods at once"))
			d.add(waitFor("the pods of earlier revisions to go, as the strategy is Recreate", m.Name))
		}
	}
	return d
}
