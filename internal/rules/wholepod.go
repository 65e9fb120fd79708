package rules

// WholePod is the plan.Question for a pod with all its fields, of which the stores keep only a few. The answer is the *corev1.Pod
// that has the name now, which may be a successor of the one that was meant, or else a NotFound error.
type WholePod struct {
	Name string
	// Attempt makes a retry a different question from the one that failed.
	Attempt int
}

func (q WholePod) String() string { return "pod " + q.Name + " to be read" }
