// Package inspect is the root of what explain and plan do. They only read, so they also work on a cluster that stock runs.
//
// Each command has three steps. Package snapshot loads what it needs, and runs the controllers' own planners on that.
// Packages explain and preview judge it, with functions that return values. Package render prints the result.
// The tests in this folder go through all three.
package inspect
