package model

import (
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

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const profileVersion = 1

// Profile is what probing found out about a model.
type Profile struct {
	Version int       `json:"svm"`
	Model   string    `json:"model"`
	Date    time.Time `json:"date"`
	Scores  []Score   `json:"scores"`
	Style   Style     `json:"style"` // what runs go by
	Usage   vm.Usage  `json:"usage"` // of the probes
}

// Score is how a model did on the probes of one ability.
type Score struct {
	Ability string `json:"ability"`
	Passed  int    `json:"passed"`
	Tried   int    `json:"tried"`
	Effect  string `json:"effect"` // on runs, in words
}

// ProfilePath returns the file for a model's profile. One name may mean another
// model on another server, so the server's URL is part of it.
func (s *Settings) ProfilePath(name string) string {
	prefix, _, _ := strings.Cut(name, "/")
	provider, _ := s.provider(prefix)
	sum := sha256.Sum256([]byte(strings.TrimRight(provider.URL, "/") + " " + name))
	readable := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return filepath.Join(s.home, "profiles", fmt.Sprintf("%.80s-%x.json", readable, sum[:4]))
}

// Profile returns the kept profile of a model, or nil.
func (s *Settings) Profile(name string) (*Profile, error) {
	path, p := s.ProfilePath(name), new(Profile)
	data, err := disk.ReadRegular(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(disk.Text(data), p)
	}
	switch {
	case err != nil:
	case p.Version != profileVersion:
		err = fmt.Errorf("it has format %d, and this svm reads format %d", p.Version, profileVersion)
	case !slices.Contains([]string{decodeSchema, decodeGrammar, decodePrompt}, p.Style.Decoding):
		err = errors.New("decoding must be schema, grammar or prompt")
	case p.Style.Tools != toolsNative && p.Style.Tools != toolsPrompted:
		err = errors.New("tools must be native or prompted")
	default:
		return p, nil
	}
	return nil, ir.Errorf(ir.EUsage, "the profile of %s cannot be read: %v", name, ir.AsError(err, ir.EUsage).Message).At(ir.Pos{File: path}).
		Hintf("make it again with svm profile, or delete the file")
}

// Keep stores a profile, for all later runs on its model.
func (s *Settings) Keep(p *Profile) error {
	path := s.ProfilePath(p.Model)
	data, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return disk.Replace(path, append(data, '\n'), disk.Options{Mode: 0o600})
}
