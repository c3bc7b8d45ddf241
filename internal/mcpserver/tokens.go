package mcpserver

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

const (
	tokenVersion = 1
	maxHolder    = 4 << 10
)

// Tokens are the keys to the HTTP server, one for each agent. Each is a file
// named by the token's SHA-256, so the store holds no token, and a server sees
// a change at its next request.
type Tokens struct{ dir string }

// TokensIn returns the tokens of the store in home.
func TokensIn(home string) Tokens { return Tokens{filepath.Join(home, "tokens")} }

// Holder is an agent that has a token.
type Holder struct {
	Version int       `json:"svm"`
	Agent   string    `json:"agent"`
	Issued  time.Time `json:"issued"`

	path string
}

func (t Tokens) path(token string) string {
	return filepath.Join(t.dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(token))))
}

func (t Tokens) fail(err error) error {
	return ir.Errorf(ir.EStore, "cannot use the tokens in %s: %v", t.dir, err).Hintf("check the folder's permissions and free space")
}

// Issue returns a new token for an agent, which replaces any that it had.
func (t Tokens) Issue(agent string) (string, error) {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@", r)
	}
	if agent == "" || len(agent) > 64 || strings.ContainsFunc(agent, odd) {
		return "", ir.Errorf(ir.EUsage, "%.80q cannot name an agent", agent).Hintf("use up to 64 letters, digits and ._-@")
	}
	if _, err := t.remove(agent); err != nil {
		return "", err
	}
	token := "svm_" + rand.Text() + rand.Text()
	holder := Holder{Version: tokenVersion, Agent: agent, Issued: time.Now().UTC().Truncate(time.Second)}
	if err := cmp.Or(os.MkdirAll(t.dir, 0o700), os.WriteFile(t.path(token), []byte(encode(holder)), 0o600)); err != nil {
		return "", t.fail(err)
	}
	return token, nil
}

// Revoke withdraws an agent's token. Its runs stay, for its next token.
func (t Tokens) Revoke(agent string) error {
	had, err := t.remove(agent)
	if err == nil && !had {
		return ir.Errorf(ir.EUsage, "agent %.80q has no token", agent).Hintf("svm token lists those that do")
	}
	return err
}

func (t Tokens) remove(agent string) (had bool, err error) {
	holders, err := t.Holders()
	for _, h := range holders {
		if h.Agent == agent {
			if err := os.Remove(h.path); err != nil {
				return false, t.fail(err)
			}
			had = true
		}
	}
	return had, err
}

// Holders lists the agents that have a token.
func (t Tokens) Holders() ([]Holder, error) {
	files, err := os.ReadDir(t.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, t.fail(err)
	}
	holders := []Holder{}
	for _, file := range files {
		if h, ok := readHolder(filepath.Join(t.dir, file.Name())); ok {
			holders = append(holders, h)
		}
	}
	slices.SortFunc(holders, func(a, b Holder) int { return cmp.Compare(a.Agent, b.Agent) })
	return holders, nil
}

// readHolder reads a token's file. One that is damaged lets nobody in.
func readHolder(path string) (h Holder, ok bool) {
	data, err := disk.ReadRegular(path, maxHolder)
	h.path = path
	ok = err == nil && json.Unmarshal(data, &h) == nil && h.Version == tokenVersion && h.Agent != ""
	return h, ok
}
