package effects

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const token = "tok-9f3A/x+7 Zq\"lm&e0"

// A world is a temporary folder with a project, a store and a place outside both.
type world struct {
	*testing.T
	root, cwd, outside, store string
	config                    Config
}

func newWorld(t *testing.T) *world {
	root := grant.Real(t.TempDir())
	w := &world{T: t, root: root, cwd: filepath.Join(root, "project"), outside: filepath.Join(root, "outside"), store: filepath.Join(root, "store")}
	w.put("project/readme", "hello\n")
	w.put("outside/private", "private words\n")
	w.put("store/db", "the store\n")
	w.put("store/skill/SKILL.md", "the skill\n")
	w.config = Config{
		Cwd: w.cwd, SkillDir: filepath.Join(w.store, "skill"), StateDir: filepath.Join(w.store, "run"), Hidden: []string{w.store},
		Blobs: folderBlobs(w.store), Program: &ir.Program{},
		Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(root, "home"), "COLOUR=green", "API_TOKEN=" + token},
	}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) put(name, text string) {
	w.Helper()
	path := filepath.Join(w.root, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(text), 0o644))
}

func (w *world) get(name string) string {
	text, _ := os.ReadFile(filepath.Join(w.root, name))
	return string(text)
}

// policy sets the policy, given as its list of rules, for a skill named test.
func (w *world) policy(rules string) {
	w.Helper()
	w.put("store/policy.yaml", "version: 1\nrules: "+rules)
	p, err := policy.Load(w.store, w.cwd)
	w.must(err)
	w.config.Policy = p.For(policy.Subject{Skill: "test"}, policy.Spent{}, policy.Spent{})
}

// A client makes calls as a run would.
type client struct {
	*world
	*Host
	call  vm.Call // the fields that every call starts with
	state json.RawMessage
}

func (w *world) host(caps ...string) *client {
	w.Helper()
	config := w.config
	var err error
	config.Grants, err = grant.ParseSet(caps, w.cwd)
	w.must(err)
	h, err := New(config)
	w.must(err)
	w.Cleanup(func() { w.must(h.Close()) })
	return &client{world: w, Host: h, call: vm.Call{Step: &ir.StepInfo{Parent: -1}}}
}

func (c *client) do(args any) (any, error) {
	call := c.call
	call.Args = args
	return c.Perform(context.Background(), &call)
}

func (c *client) read(path string) (string, error) {
	result, err := c.do(&vm.ReadArgs{Path: vm.Bytes(path)})
	part, _ := result.(vm.Part)
	return c.text(part), err
}

func (c *client) write(path, text string) error {
	_, err := c.do(&vm.WriteArgs{Path: vm.Bytes(path), Content: []vm.Part{{Text: vm.Bytes(text)}}})
	return err
}

func (c *client) reference() string {
	c.Helper()
	value, err := c.do(&vm.EnvArgs{Name: "API_TOKEN"})
	c.must(err)
	return string(value.(vm.Bytes))
}

func (c *client) run(args vm.ShellArgs) (vm.ShellResult, error) {
	args.State = c.state
	value, err := c.do(&args)
	result, _ := value.(vm.ShellResult)
	if result.State != nil {
		c.state = result.State
	}
	return result, err
}

func (c *client) try(script string) (vm.ShellResult, error) {
	return c.run(vm.ShellArgs{Script: vm.Bytes(script)})
}

// sh returns the output of a script that has to succeed.
func (c *client) sh(script string) string {
	c.Helper()
	result, err := c.try(script)
	if err != nil || result.Code != 0 {
		c.Fatalf("%s\ngave %+v, %v", script, result, err)
	}
	return c.text(result.Stdout)
}

func (c *client) text(part vm.Part) string {
	if part.Blob != nil {
		return c.get("store/" + part.Blob.Hash)
	}
	return string(part.Text)
}

func (w *world) equal(got, want any) {
	w.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Errorf("got %.2000q, want %.2000q", fmt.Sprint(got), fmt.Sprint(want))
	}
}

// refused checks an error's code and the grants that it names.
func (w *world) refused(err error, code string, caps ...string) ir.Error {
	w.Helper()
	var e *ir.Error
	if !errors.As(err, &e) {
		w.Fatalf("got %v, want %s", err, code)
	}
	if e.Code != code || fmt.Sprint(e.Caps) != fmt.Sprint(caps) || len(caps) > 0 && !strings.Contains(e.Hint, strings.Join(caps, ",")) {
		w.Errorf("got %+v, want %s %v", *e, code, caps)
	}
	return *e
}

func needShell(t *testing.T, programs ...string) {
	t.Helper()
	testenv.Need(t, append(programs, "bash")...)
	box, err := confine.New(confine.Options{Home: t.TempDir(), Tmp: t.TempDir()})
	if err != nil {
		testenv.Missing(t, "confinement")
	}
	box.Close()
}

// folderBlobs keeps blobs as files in a folder.
type folderBlobs string

func (b folderBlobs) Put(r io.Reader) (string, int64, error) {
	f, err := os.CreateTemp(string(b), "blob")
	if err != nil {
		return "", 0, err
	}
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(f, sum), r)
	if err = errors.Join(err, f.Close()); err != nil {
		return "", 0, err
	}
	hash := fmt.Sprintf("%x", sum.Sum(nil))
	return hash, size, os.Rename(f.Name(), filepath.Join(string(b), hash))
}

func (b folderBlobs) Open(hash string) (io.ReadCloser, error) {
	return os.Open(filepath.Join(string(b), hash))
}
