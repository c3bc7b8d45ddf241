package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	// mention matches an svm command at the start of a line or of inline code, up to whatever ends it.
	mention       = regexp.MustCompile("(?m)(?:^ *(?:\\$ )?|`|&& )svm ((?:[^`|&#>\n]|\\\\\n)+)")
	mentionedFlag = regexp.MustCompile(`\s--([a-z][a-z-]*)`)
	codeSpans     = regexp.MustCompile("(?ms)^```(?:sh|console)$.*?^```$|`svm [^`\n]+`")
)

// TestMentionedCommandsExist covers the commands that [TestPages] cannot run, since
// they need a model or a server, or stand in the middle of a sentence or in --help.
func TestMentionedCommandsExist(t *testing.T) {
	root := (&app{}).rootCommand()
	texts := map[string]string{}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		texts[page] = strings.Join(codeSpans.FindAllString(string(text), -1), "\n")
	}
	for commands := []*cobra.Command{root}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		texts[commands[0].CommandPath()+" --help"] = commands[0].Example
	}
	seen := 0
	for where, text := range texts {
		for _, found := range mention.FindAllStringSubmatch(text, -1) {
			seen++
			line, _, _ := strings.Cut(found[1], " -- ")
			cmd, _, err := root.Find(strings.Fields(line))
			if err != nil {
				t.Errorf("%s: svm %s: %v", where, line, err)
				continue
			}
			for _, flag := range mentionedFlag.FindAllStringSubmatch(" "+line, -1) {
				if flag[1] != "help" && cmd.Flag(flag[1]) == nil {
					t.Errorf("%s: %s has no --%s", where, cmd.CommandPath(), flag[1])
				}
			}
		}
	}
	if seen < 100 {
		t.Errorf("only %d commands were found", seen)
	}
}
