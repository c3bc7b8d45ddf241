package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/svm/svm/examples"
	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/testenv"
)

// TestPages runs the blocks of the README and the manual that have a mark on the line before them:
//
//	<!-- test -->
//	<!-- test: COMMANDS THAT PREPARE FOR IT -->
//
// An sh block must succeed. In a console block, each line after "$ " is a command,
// which must succeed or else end in "# exits with CODE". The lines below it must
// be among what it prints, in that order, where "…" stands for any text.
//
// A page's blocks share one shell, with a new home and store. It starts in a folder
// that holds the README and the example skills, where "go run ./cmd/svm" is svm.
func TestPages(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		blocks := markedBlock.FindAllStringSubmatch(string(text), -1)
		if marks := strings.Count(string(text), "\n<!-- test"); marks != len(blocks) {
			t.Errorf("%s has %d marks, and %d stand right before an sh or console block", page, marks, len(blocks))
		} else if marks > 0 {
			t.Run(filepath.Base(page), func(t *testing.T) {
				t.Parallel()
				runPage(t, pageSteps(blocks))
			})
		}
	}
}

var (
	markedBlock = regexp.MustCompile("(?m)^<!-- test:?((?:[^>]|[^-]>)*)-->\n```(sh|console)\n((?s:.*?))^```$")
	exitComment = regexp.MustCompile(`# exits with (\d+)`)
)

// pageStep is some commands, and what the page says of them.
type pageStep struct {
	script string
	strict bool // it ends at its first failure
	shown  []string
}

func pageSteps(blocks [][]string) (steps []*pageStep) {
	for _, block := range blocks {
		steps = append(steps, &pageStep{script: block[1], strict: true})
		if block[2] == "sh" {
			steps = append(steps, &pageStep{script: block[3], strict: true})
			continue
		}
		for line := range strings.Lines(block[3]) {
			last := steps[len(steps)-1]
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				steps = append(steps, &pageStep{script: command})
			} else if strings.HasSuffix(last.script, "\\\n") {
				last.script += line
			} else {
				last.shown = append(last.shown, strings.TrimSpace(line))
			}
		}
	}
	return steps
}

func runPage(t *testing.T, steps []*pageStep) {
	testenv.Need(t, "bash", "git", "openssl")
	if report := confine.Probe(); report.Tier == confine.Unconfined {
		testenv.Missing(t, "confinement: "+report.Reason)
	}
	dir, home := t.TempDir(), t.TempDir()
	readme, err := os.ReadFile("../../README.md")
	if err := cmp.Or(err, os.WriteFile(filepath.Join(dir, "README.md"), readme, 0o644), os.CopyFS(filepath.Join(dir, "examples"), examples.Skills)); err != nil {
		t.Fatal(err)
	}
	const separator = "\x1e" // on both sides of each step's exit code
	script := `go() { [ "$1 $2" = "run ./cmd/svm" ] && svm "${@:3}"; }` + "\n"
	for _, step := range steps {
		if step.strict {
			script += "set -e\n"
		}
		script += fmt.Sprintf("%s\nprintf %s%%d%[2]s $?\nset +e\n", step.script, separator)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-c", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "SVM_HOME=" + t.TempDir()}
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		cmd.Env = append(cmd.Env, "GIT_"+who+"_NAME=reader", "GIT_"+who+"_EMAIL=reader@example.com")
	}
	out, err := cmd.CombinedOutput()
	parts := strings.Split(string(out), separator)
	for i, step := range steps {
		printed, want := parts[2*i], "0"
		if comment := exitComment.FindStringSubmatch(step.script); comment != nil {
			want = comment[1]
		}
		if len(parts) <= 2*i+2 {
			t.Fatalf("%s\nended the page (%v):\n%s", step.script, err, printed)
		} else if code := parts[2*i+1]; code != want {
			t.Fatalf("%s\nexits with %s, and not %s:\n%s", step.script, code, want, printed)
		}
		rest := printed
		for _, line := range step.shown {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
			if found := regexp.MustCompile(`(?m)^[ \t]*` + pattern + `[ \t]*$`).FindStringIndex(rest); found != nil {
				rest = rest[found[1]:]
			} else if line != "" {
				t.Errorf("%s\ndoes not print %q:\n%s", step.script, line, printed)
			}
		}
	}
}
