package main

// heapFloor is added to what Go's collector takes for the live heap. Ours is so small that the collector would
// otherwise run many times a second, for a sixth of our CPU time. A higher GOGC would cost most where memory matters most.
const heapFloor = 12 << 20

// newBallast returns memory that is never touched, and so never resident. Keep it alive while the manager runs.
func newBallast() []byte { return make([]byte, heapFloor) }
