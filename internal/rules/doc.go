// Package rules holds the pure rules that several planners share: adoption, budgets, new pods, victims and back-offs.
package rules
