package jobfacts

// TriesLeft is how many more failures end a Job. It fails when its failed pods exceed backoffLimit,
// or when the restarts of its running pods reach backoffLimit.
func TriesLeft(backoffLimit, failedPods, restarts int64) int64 {
	return min(backoffLimit+1-failedPods, max(backoffLimit, 1)-restarts)
}
