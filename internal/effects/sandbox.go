package effects

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/proxy"
	"github.com/svm/svm/ir"
)

// maxRefusals bounds the refused connections that are kept for one script.
const maxRefusals = 16

// sandboxes are a run's sandboxes, which share its private folders. A proxy
// cannot tell one script's connections from another's, so scripts that may reach
// different hosts get different sandboxes. Most runs have one.
type sandboxes struct {
	mu     sync.Mutex
	byNet  map[string]*sandbox
	made   []string // granted paths that were made so that they could be mounted
	closed bool
}

// A sandbox tells the scripts that are running in it about their connections.
type sandbox struct {
	*confine.Sandbox
	mu      sync.Mutex
	running map[*script]bool
}

// confine starts a sandbox, or does without one if it must and may. A flag cannot
// lift a policy, which only the sandbox can enforce.
func (s *script) confine(network confine.Network) (*confine.Sandbox, error) {
	options := confine.Options{Home: s.home(), Tmp: s.tmp(), Network: network}
	box, err := s.newSandbox(options)
	if err == nil || !s.config.Unconfined || ir.AsError(err, ir.EInternal).Code != ir.EUnconfined {
		return box, err
	}
	if s.rules.Confines() {
		return nil, ir.Errorf(ir.EPolicyDenied, "%v, and --unconfined would get round the policy", err).Hintf("see svm policy explain")
	}
	options.Tier = confine.Unconfined
	return s.newSandbox(options)
}

// sandbox returns the sandbox for a script's hosts, starting it if need be.
func (s *script) sandbox() (*sandbox, error) {
	if s.dry != nil {
		return s.dry.sandbox()
	}
	hosts, barred := s.reach.Of(grant.Net), s.barred(grant.Net)
	key := fmt.Sprint(hosts, barred, s.config.Unconfined && s.rules.Confines())
	all := &s.sandboxes
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.closed {
		return nil, ir.Errorf(ir.ECancelled, "the run's host is closed")
	}
	if box := all.byNet[key]; box != nil {
		return box, nil
	}
	box := &sandbox{running: map[*script]bool{}}
	server := &proxy.Server{Dialer: proxy.Dialer{
		Resolve: s.resolve,
		Allow: func(host string, port int) bool {
			need := address(host, port)
			box.tell(func(s *script) { s.record(s.rules.Decide(need)) })
			return hosts.Covers(need) && !slices.ContainsFunc(barred, func(e policy.Entry) bool { return e.Catches(need) }) &&
				s.noteConnection(box, need)
		},
		Refused: func(r proxy.Refusal) {
			box.tell(func(s *script) {
				if len(s.refused) < maxRefusals && !slices.Contains(s.refused, r) {
					s.refused = append(s.refused, r)
				}
			})
		},
	}}
	var err error
	if box.Sandbox, err = s.confine(server); err != nil {
		return nil, err
	}
	if all.byNet == nil {
		all.byNet = map[string]*sandbox{}
	}
	all.byNet[key] = box
	return box, nil
}

func (b *sandbox) tell(news func(*script)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for s := range b.running {
		news(s)
	}
}

// enter counts a script as running until leave is called.
func (b *sandbox) enter(s *script) (leave func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running[s] = true
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.running, s)
	}
}

func (all *sandboxes) close() (err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, box := range all.byNet {
		err = errors.Join(err, box.Close())
	}
	for _, path := range slices.Backward(all.made) {
		if info, err := os.Lstat(path); err == nil && (info.IsDir() || info.ModTime().Equal(untouched())) {
			_ = os.Remove(path) // a folder that was used is not empty, and stays
		}
	}
	all.byNet, all.made, all.closed = nil, nil, true
	return err
}
