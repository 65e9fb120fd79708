package assets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	longestSilence   = 30 * time.Second
	progressInterval = time.Second
	megabyte         = 1e6
)

// get fetches a URL and calls read with the body. A slow download takes as long as it needs, and a silent one fails.
func get(ctx context.Context, url string, progress io.Writer, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(longestSilence, func() { cancel(fmt.Errorf("nothing arrived for %s", longestSilence)) })
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body := &meter{total: response.ContentLength, out: progress, silence: silence, shown: time.Now()}
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	} else {
		err = read(io.TeeReader(response.Body, body))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	body.show()
	return nil
}

// A meter counts the bytes written to it, and prints the progress as whole lines, which suit a CI log as well as a terminal.
type meter struct {
	// total is negative if it is unknown.
	count, total int64
	out          io.Writer
	silence      *time.Timer
	shown        time.Time
}

func (m *meter) Write(data []byte) (int, error) {
	m.silence.Reset(longestSilence)
	m.count += int64(len(data))
	if time.Since(m.shown) >= progressInterval {
		m.show()
	}
	return len(data), nil
}

func (m *meter) show() {
	m.shown = time.Now()
	if m.total > 0 {
		fmt.Fprintf(m.out, "  %3d%% of %.1f MB\n", 100*m.count/m.total, float64(m.total)/megabyte)
	} else {
		fmt.Fprintf(m.out, "  %.1f MB\n", float64(m.count)/megabyte)
	}
}
