package faultproxy

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"k8s.io/apiserver/pkg/endpoints/request"
)

const (
	chunkSize = 4096
	// longestBacklog is in chunks. Beyond it the server is kept waiting, and the lag only grows.
	longestBacklog = 4096
)

// SetLag delays what the server sends from now on down the watches of a resource, such as "pods".
func (p *Proxy) SetLag(resource string, lag time.Duration) { p.watches.lags.Store(resource, lag) }

// BreakWatches cuts every open watch, and drops what it had yet to deliver.
func (p *Proxy) BreakWatches() {
	for cut := range p.watches.open.Range {
		(*cut.(*context.CancelFunc))()
	}
}

type watches struct {
	lags sync.Map // Resource to time.Duration.
	open sync.Map // Its keys are of the type *context.CancelFunc.
}

type chunk struct {
	data []byte
	due  time.Time
}

// intercept reroutes the body of a watch's response, so that SetLag can delay it and BreakWatches can cut it.
func (ws *watches) intercept(response *http.Response) error {
	info, _ := request.RequestInfoFrom(response.Request.Context())
	if info.Verb != watchVerb {
		return nil
	}
	ctx, cut := context.WithCancel(response.Request.Context())
	ws.open.Store(&cut, nil)
	source, chunks := response.Body, make(chan chunk, longestBacklog)
	reader, writer := io.Pipe()
	response.Body = reader
	context.AfterFunc(ctx, func() {
		ws.open.Delete(&cut)
		writer.CloseWithError(ctx.Err())
		_ = source.Close()
	})
	go ws.receive(ctx, info.Resource, source, chunks)
	go deliver(ctx, chunks, writer)
	return nil
}

func (ws *watches) receive(ctx context.Context, resource string, source io.Reader, chunks chan<- chunk) {
	defer close(chunks)
	for {
		data := make([]byte, chunkSize)
		n, err := source.Read(data)
		value, _ := ws.lags.Load(resource)
		lag, _ := value.(time.Duration)
		select {
		case chunks <- chunk{data: data[:n], due: time.Now().Add(lag)}:
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

func deliver(ctx context.Context, chunks <-chan chunk, writer io.WriteCloser) {
	defer writer.Close()
	for next := range chunks {
		select {
		case <-time.After(time.Until(next.due)):
		case <-ctx.Done():
			return
		}
		if _, err := writer.Write(next.data); err != nil {
			return
		}
	}
}
