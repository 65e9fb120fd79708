package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func endingSignals() []os.Signal {
	ending := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it must stay ignored.
		ending = append(ending, syscall.SIGHUP)
	}
	return ending
}

// catchSignals catches those that would end us for good, so that a second Ctrl-C does not cut the clean-up short.
func catchSignals(more ...os.Signal) <-chan os.Signal {
	caught := append(endingSignals(), more...)
	signals := make(chan os.Signal, len(caught))
	signal.Notify(signals, caught...)
	return signals
}

// unlessSignaled runs start, and gives up on it at the first signal: not all that it calls can be canceled.
func unlessSignaled(ctx context.Context, signals <-chan os.Signal, start func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- start(ctx) }()
	select {
	case err := <-done:
		return err
	case caught := <-signals:
		return exitError{code: exitBySignal + int(caught.(syscall.Signal))}
	}
}
