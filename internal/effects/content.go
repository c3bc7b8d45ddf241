package effects

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/svm/svm/internal/effects/secrets"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	// maxContent bounds a file, a response, and each of a script's two outputs.
	maxContent = 2 << 30
	// excerptSize is how much of each end of a blob is shown.
	excerptSize = 4 << 10
)

// A capture redacts a stream and makes a [vm.Part] of it, in bounded memory.
type capture struct {
	*secrets.Writer
	spool spool
}

func (h *Host) capture(what string) *capture {
	c := &capture{spool: spool{what: what, blobs: h.config.Blobs, limit: h.contentLimit}}
	c.Writer = h.vault.Writer(&c.spool)
	return c
}

// finish returns what was captured. If the stream ended in failure, nothing is stored.
func (c *capture) finish(failure error) (vm.Part, error) {
	if failure == nil {
		failure = c.Flush()
	}
	return c.spool.finish(failure)
}

// collect captures all of r.
func (h *Host) collect(ctx context.Context, what string, r io.Reader) (vm.Part, error) {
	c := h.capture(what)
	_, err := io.Copy(c, contextReader{ctx, r})
	return c.finish(err)
}

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.r.Read(p)
}

// A spool holds content in memory up to [vm.MaxInline], and streams it into a
// blob from there on.
type spool struct {
	what  string
	blobs Blobs
	limit int64

	text []byte // all of it, or once there is a blob, its end
	blob *vm.Blob
	size int64
	pipe *io.PipeWriter
	put  chan error
	err  error
}

func (s *spool) Write(p []byte) (int, error) {
	if s.err == nil {
		s.err = s.add(p)
	}
	if s.err != nil {
		return 0, s.err
	}
	return len(p), nil
}

func (s *spool) add(p []byte) error {
	if s.size += int64(len(p)); s.size > s.limit {
		return tooLarge(s.what, s.limit)
	}
	if s.blob == nil {
		if s.text = append(s.text, p...); s.size <= vm.MaxInline {
			return nil
		}
		p, s.text = s.text, nil
		s.blob = &vm.Blob{Head: vm.Bytes(p[:excerptSize])}
		var r *io.PipeReader
		r, s.pipe = io.Pipe()
		s.put = make(chan error, 1)
		go func() {
			var err error
			s.blob.Hash, s.blob.Size, err = s.blobs.Put(r)
			r.CloseWithError(err)
			s.put <- err
		}()
	}
	s.text = append(s.text, p[max(0, len(p)-excerptSize):]...)
	s.text = s.text[:copy(s.text, s.text[max(0, len(s.text)-excerptSize):])]
	if _, err := s.pipe.Write(p); err != nil {
		return ir.AsError(err, ir.EStore)
	}
	return nil
}

func (s *spool) finish(failure error) (vm.Part, error) {
	if s.err != nil {
		failure = s.err
	}
	if s.blob == nil {
		return vm.Part{Text: vm.Bytes(s.text)}, failure
	}
	s.pipe.CloseWithError(failure)
	if err := <-s.put; err != nil && failure == nil {
		failure = ir.AsError(err, ir.EStore)
	}
	s.blob.Tail = vm.Bytes(s.text)
	return vm.Part{Blob: s.blob}, failure
}

func tooLarge(what string, limit int64) *ir.Error {
	return ir.Errorf(ir.ELimit, "%s is larger than the limit of %d MB", what, limit>>20).
		Hintf("have a script filter it, or send it to a file")
}

// ending returns the last few thousand bytes of a part.
func ending(p vm.Part) string {
	if p.Blob != nil {
		return string(p.Blob.Tail)
	}
	return string(p.Text[max(0, len(p.Text)-excerptSize):])
}

// A payload is content on its way out, with its secrets filled in.
type payload struct {
	blobs  Blobs
	parts  []vm.Part
	size   int64
	secret bool
}

func (s *scope) payload(parts []vm.Part, escape func(string) string) (*payload, error) {
	p := &payload{blobs: s.config.Blobs}
	for _, part := range parts {
		if part.Blob != nil && p.blobs == nil {
			return nil, ir.Errorf(ir.EStore, "this run has no store to read large content from")
		}
		if part.Blob != nil {
			p.size += part.Blob.Size
		} else {
			text, err := s.expand(string(part.Text), escape)
			if err != nil {
				return nil, err
			}
			p.secret = p.secret || text != string(part.Text)
			p.size += int64(len(text))
			part.Text = vm.Bytes(text)
		}
		p.parts = append(p.parts, part)
	}
	return p, nil
}

// open returns a reader from the payload's start.
func (p *payload) open() (io.ReadCloser, error) {
	var all joined
	var readers []io.Reader
	for _, part := range p.parts {
		if part.Blob == nil {
			readers = append(readers, strings.NewReader(string(part.Text)))
			continue
		}
		blob, err := p.blobs.Open(part.Blob.Hash)
		if err != nil {
			all.Close()
			return nil, ir.AsError(err, ir.EStore)
		}
		readers, all.blobs = append(readers, blob), append(all.blobs, blob)
	}
	all.Reader = io.MultiReader(readers...)
	return all, nil
}

type joined struct {
	io.Reader
	blobs []io.Closer
}

func (j joined) Close() (err error) {
	for _, blob := range j.blobs {
		err = errors.Join(err, blob.Close())
	}
	return err
}
