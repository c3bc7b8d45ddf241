package transcript

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// A Place is where an agent keeps transcripts.
type Place struct {
	Agent string `json:"agent"`
	Path  string `json:"path"`
}

// Places returns the agents' own places, whether or not they exist.
func Places() []Place {
	home, _ := os.UserHomeDir()     // without one, only the variables count
	config, _ := os.UserConfigDir() // likewise
	under := func(variable, usual string, rest ...string) string {
		base := cmp.Or(os.Getenv(variable), "~/"+usual)
		if inHome, ok := strings.CutPrefix(base, "~/"); ok {
			base = filepath.Join(home, inHome)
		}
		return filepath.Join(base, filepath.Join(rest...))
	}
	return slices.DeleteFunc([]Place{
		{Claude, under("CLAUDE_CONFIG_DIR", ".claude", "projects")},
		{Codex, under("CODEX_HOME", ".codex", "sessions")},
		{Codex, under("CODEX_HOME", ".codex", "archived_sessions")},
		{Pi, under("PI_CODING_AGENT_DIR", ".pi/agent", "sessions")},
		{Pi, os.Getenv("PI_CODING_AGENT_SESSION_DIR")},
		{Opencode, under("XDG_DATA_HOME", ".local/share", "opencode")},
		{Opencode, os.Getenv("OPENCODE_DB")},
		{Cursor, under("CURSOR_CONFIG_DIR", ".cursor", "projects")},
		{Cursor, filepath.Join(config, "Cursor", "User", "globalStorage", "state.vscdb")},
	}, func(p Place) bool { return !filepath.IsAbs(p.Path) })
}

// A Source is one conversation.
type Source struct {
	Agent   string
	Path    string
	Changed time.Time

	session string // within a database or a folder
	size    int64
	stamp   string                             // differs after any change
	read    func(context.Context, *sink) error // nil for a file of lines
}

// A Problem is a file or folder that could not be read.
type Problem struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// A Set is the conversations that were found, the least recently changed first.
type Set struct {
	Sources   []*Source
	Problems  []Problem
	BytesRead int64

	cache     string
	seen      map[string]bool
	databases []*database
}

// Open finds the conversations in and under paths or, with none, in the agents'
// places. What is read of them is kept in the folder cache.
func Open(ctx context.Context, paths []string, cache string) (*Set, error) {
	set := &Set{cache: cache, seen: map[string]bool{}}
	for _, path := range paths {
		if err := set.add(ctx, path); err != nil {
			set.Close()
			return nil, ir.Errorf(ir.EInput, "cannot audit %s: %v", path, cause(err)).
				Hintf("name a transcript or a folder of them, or nothing for the agents' own")
		}
	}
	if len(paths) == 0 {
		for _, place := range Places() {
			if err := set.add(ctx, place.Path); !errors.Is(err, fs.ErrNotExist) {
				set.note(place.Path, err)
			}
		}
	}
	slices.SortStableFunc(set.Sources, func(a, b *Source) int { return a.Changed.Compare(b.Changed) })
	return set, nil
}

// Close releases the databases.
func (set *Set) Close() {
	for _, db := range set.databases {
		db.Close()
	}
}

func (set *Set) note(path string, err error) {
	if err != nil && !errors.Is(err, errForeign) {
		set.Problems = append(set.Problems, Problem{path, cause(err).Error()})
	}
}

func cause(err error) error {
	if e := (*fs.PathError)(nil); errors.As(err, &e) {
		return e.Err
	}
	return err
}

func (set *Set) add(ctx context.Context, path string) error {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil || set.seen[path] {
		return err
	}
	set.seen[path] = true
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return set.addFolder(ctx, path)
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Size() == 0:
		return nil
	case isOpencodeSession(path):
		set.Sources = append(set.Sources, opencodeFolder(path))
		return nil
	case isDatabase(path):
		db, err := openDatabase(path)
		if err != nil {
			return err
		}
		sources, err := db.conversations(ctx, path)
		if len(sources) == 0 {
			return errors.Join(err, db.Close())
		}
		set.Sources, set.databases = append(set.Sources, sources...), append(set.databases, db)
		return err
	}
	agent, err := agentOf(path)
	if err == nil {
		stamp := fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		set.Sources = append(set.Sources, &Source{Agent: agent, Path: path, Changed: info.ModTime(), size: info.Size(), stamp: stamp})
	}
	return err
}

func (set *Set) addFolder(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch within := filepath.Base(dir); {
		case vocab.Among(name, ".git node_modules"), within == "storage" && vocab.Among(name, "message part"), within == "opencode" && vocab.Among(name, "snapshot repos worktree"):
		case entry.IsDir(), strings.HasSuffix(strings.TrimSuffix(name, ".zst"), ".jsonl"), name == "state.vscdb",
			strings.HasPrefix(name, "opencode") && strings.HasSuffix(name, ".db"), isOpencodeSession(path),
			entry.Type() == fs.ModeSymlink && vocab.Among(within, "projects sessions"):
			set.note(path, set.add(ctx, path))
		}
	}
	return cmp.Or(err, ctx.Err())
}

// isOpencodeSession matches storage/session/PROJECT/ID.json.
func isOpencodeSession(path string) bool {
	return strings.HasPrefix(filepath.Base(path), "ses") && strings.HasSuffix(path, ".json") && filepath.Base(filepath.Dir(filepath.Dir(path))) == "session"
}

func isDatabase(path string) bool {
	const magic = "SQLite format 3\x00"
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, int64(len(magic)))) // a file that cannot be read is reported later
	return string(start) == magic
}
