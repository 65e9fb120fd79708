package main

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestOnlyLasting401EndsTheProcess(t *testing.T) {
	refused, down := apierrors.NewUnauthorized("expired"), errors.New("connection refused")
	for name, tc := range map[string]struct {
		// answers repeat for ever.
		answers []error
		exits   bool
	}{
		"accepted":                 {answers: []error{nil}},
		"an outage":                {answers: []error{down}},
		"brief refusals":           {answers: []error{refused, refused, refused, refused, refused, nil}},
		"an outage, then one 401":  {answers: []error{down, down, down, down, down, down, down, refused, nil}},
		"refused":                  {answers: []error{refused}, exits: true},
		"refused, and a lost call": {answers: []error{refused, refused, down}, exits: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				start, asked := time.Now(), -1
				ask := func(context.Context) error {
					asked++
					return tc.answers[asked%len(tc.answers)]
				}
				err := whileAuthenticated(ctx, ask, func(ctx context.Context) error {
					<-ctx.Done()
					return nil
				})
				if took := time.Since(start); errors.Is(err, errUnauthorized) != tc.exits || (tc.exits && took > time.Minute) {
					t.Errorf("ended after %s with %v", took, err)
				}
			})
		})
	}
}
