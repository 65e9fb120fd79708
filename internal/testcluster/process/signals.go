package process

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// EndingSignals returns the signals that ask us to end.
func EndingSignals() []os.Signal {
	ending := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it must stay ignored.
		ending = append(ending, syscall.SIGHUP)
	}
	return ending
}

// CatchSignals catches the ending signals and more, for the rest of our life, so that a second Ctrl-C does not cut the clean-up short.
func CatchSignals(more ...os.Signal) <-chan os.Signal {
	caught := append(EndingSignals(), more...)
	signals := make(chan os.Signal, len(caught))
	signal.Notify(signals, caught...)
	return signals
}

// UnlessSignaled runs start, and at the first signal returns without waiting for it, since some of its work cannot be canceled.
func UnlessSignaled(ctx context.Context, signals <-chan os.Signal, start func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- start(ctx) }()
	select {
	case err := <-done:
		return err
	case caught := <-signals:
		return ExitError{Code: exitBySignal + int(caught.(syscall.Signal))}
	}
}
