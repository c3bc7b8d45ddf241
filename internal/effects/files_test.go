//go:build unix

package effects

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func TestFileRefusalsNameTheFlag(t *testing.T) {
	w := newWorld(t)
	w.equal(w.refused(w.host().write("tmp/total.txt", ""), ir.ECapMissing, "fs:./tmp").Hint, "add --caps=fs:./tmp")
	c := w.host("fs:./tmp")
	w.equal(w.refused(c.write("my notes/a", ""), ir.ECapDenied, "fs:./my notes").Hint, "add --caps='fs:./my notes'")
	_, err := c.read("readme")
	w.refused(err, ir.ECapDenied, "fs:.:ro")
	_, err = c.read("tmp/absent")
	w.refused(err, ir.EStepFailed)
	w.must(c.write("tmp/deep/total.txt", "3\n"))
	c.call.Caps = [][]string{{"fs:./tmp/deep:ro"}}
	w.refused(c.write("tmp/deep/total.txt", ""), ir.ECapDenied)
	text, err := c.read("tmp/deep/total.txt")
	w.must(err)
	w.equal(text, "3\n")
	text, err = w.host().read(w.config.SkillDir + "/SKILL.md")
	w.must(err)
	w.equal(text, "the skill\n")
	if _, err := os.Stat(w.config.StateDir); err == nil {
		t.Error("a run without scripts made its private folders")
	}
}

func TestReplacingKeepsModeAndLinks(t *testing.T) {
	c := newWorld(t).host("fs:.")
	c.must(os.Chmod(c.cwd+"/readme", 0o751))
	c.must(os.Symlink(c.cwd+"/readme", c.cwd+"/link"))
	c.must(c.write("link", "new"))
	info, _ := os.Stat(c.cwd + "/readme")
	c.equal(c.get("project/readme")+info.Mode().String(), "new-rwxr-x--x")
	_, err := c.do(&vm.WriteArgs{Path: "readme", Content: []vm.Part{{Text: "x"}, {Blob: &vm.Blob{Hash: "absent"}}}})
	c.refused(err, ir.EStore)
	entries, _ := os.ReadDir(c.cwd)
	c.equal(entries, "[L link - readme]")
	c.equal(c.get("project/readme"), "new")
}

func TestOnlyPlainFiles(t *testing.T) {
	c := newWorld(t).host("fs:.", "fs:/dev/zero")
	c.must(syscall.Mkfifo(c.cwd+"/pipe", 0o600))
	c.must(os.Symlink("loop", c.cwd+"/loop"))
	for _, path := range []string{"pipe", "pipe/x", "loop", ".", "readme/x", "", "a\x00b"} {
		_, err := c.read(path)
		c.refused(err, ir.EStepFailed)
		c.refused(c.write(path, "x"), ir.EStepFailed)
	}
	_, err := c.read("/dev/zero")
	c.refused(err, ir.EStepFailed)
}

func TestSwappingInALinkLeadsNowhere(t *testing.T) {
	w := newWorld(t)
	w.put("project/real/private", "public\n")
	w.put("project/keys/private", "private words\n")
	w.policy("[deny: 'fs:./keys']")
	c := w.host("fs:.")
	at := func(name string) string { return filepath.Join(w.cwd, name) }
	w.must(os.Symlink(w.outside, at("out")))
	w.must(os.Symlink("keys", at("in")))
	ctx, stop := context.WithCancel(context.Background())
	var swapper sync.WaitGroup
	swapper.Go(func() {
		for ctx.Err() == nil {
			for _, name := range []string{"real", "out", "real", "in"} {
				_ = os.Rename(at(name), at("swapped"))
				_ = os.Rename(at("swapped"), at(name))
			}
		}
	})
	defer swapper.Wait()
	defer stop()
	for range 5000 {
		if text, _ := c.read("swapped/private"); strings.Contains(text, "private") {
			t.Fatal("read through a link")
		}
	}
}

func TestLargeFilesTravelAsBlobs(t *testing.T) {
	c := newWorld(t).host("fs:.")
	text := strings.Repeat("\xff123456\n", vm.MaxInline/8) + "!"
	c.put("project/big", text)
	part, err := c.do(&vm.ReadArgs{Path: "big"})
	c.must(err)
	c.equal(part.(vm.Part).Blob.Tail, text[len(text)-excerptSize:])
	_, err = c.do(&vm.WriteArgs{Path: "readme", Append: true, Content: []vm.Part{part.(vm.Part), {Text: "end"}}})
	c.must(err)
	c.equal(c.get("project/readme"), "hello\n"+text+"end")
}

func TestEditingKeepsASecretAndCopyingDoesNot(t *testing.T) {
	c := newWorld(t).host("fs:.", "secret:API_TOKEN", "env:API_TOKEN")
	c.must(c.write("settings", "a=1\nkey="+c.reference()))
	text, err := c.read("settings")
	c.must(err)
	c.equal(text, "a=1\nkey=[secret API_TOKEN]")
	c.must(c.write("settings", strings.Replace(text, "1", "2", 1)))
	c.must(c.write("readme", text))
	c.equal(c.get("project/settings"), "a=2\nkey="+token)
	c.equal(c.get("project/readme"), text)
}
