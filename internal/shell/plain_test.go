package shell

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
)

func TestPlainWordsAreWhatBashWouldPass(t *testing.T) {
	testenv.Need(t, "bash")
	for _, script := range []string{
		"git status --short", "git log HEAD~1^2 --format=%h:%s\n", `git commit -m "a * b; c's" '' x'y "z'`, "git a#b c] # note", "./run é ! a=b;",
	} {
		want, err := exec.Command("bash", "-c", `printf '%s\0' `+script).Output()
		if got := NewGuard(nil, nil, true).Plain(script); err != nil || strings.Join(got, "\x00")+"\x00" != string(want) {
			t.Errorf("%q gave %q, and bash %q (%v)", script, got, want, err)
		}
	}
}

func TestWhatIsNotPlain(t *testing.T) {
	for _, script := range []string{
		"", "# note", "a; b", "a && b", "a | b", "a &", "! a", "a > b", "a <<< b", "A=1 a", "A=1", "(a)", "time a", "cd x", "echo a", "test a", "a $x", "a `b`",
		"a *.go", "a b?", "a [bc]", "a {b,c}", "a @(b)", "a ~", "a ~/b", "a b=~/c", "a b=c:~/d", `a \b`, "a\r\n", `a "b`, "export A", "let a",
	} {
		if got := NewGuard(nil, nil, true).Plain(script); got != nil {
			t.Errorf("%q gave %q", script, got)
		}
	}
	for script, plain := range map[string]bool{"git log": true, "grep a b": true, "curl a": false, "env git log": false, "find . -name a": false, "bash a": false} {
		if got := NewGuard(nil, []string{"git", "find", "bash"}, false).Plain(script); (got != nil) != plain {
			t.Errorf("with some programs granted, %q gave %q", script, got)
		}
	}
	if got := NewGuard([]ir.Never{{Run: "git push"}}, nil, true).Plain("make"); got != nil {
		t.Errorf("under a never rule, got %q", got)
	}
}
