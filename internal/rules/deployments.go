package rules

// The annotations that a Deployment keeps on its ReplicaSets, under stock's keys.
const (
	RevisionKey        = "deployment.kubernetes.io/revision"
	DesiredReplicasKey = "deployment.kubernetes.io/desired-replicas"
)
