// Package growth checks that one large object costs no more than its size. It grows each dimension of an object tenfold, and sends
// that through every store, index and event handler, and through the planners.
//
// The benchmark gives the times. The test counts the bytes that are allocated and, in a copy of itself that is built for coverage,
// the statements that are run. A search within most libraries, such as slices.Contains, is one statement, and shows only in the benchmark.
package growth
