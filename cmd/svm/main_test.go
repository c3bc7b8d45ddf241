package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"svm": main}) }

// TestScripts runs the files in testdata, which have these commands besides testscript's own:
//
//	exits CODE PROGRAM ARGS...  run a program and check its exit code
//	json PATH REGEXP...         stdout is one JSON value, and each PATH in it matches in full
//	keep NAME PATH              set a variable from the JSON on stdout
//	need PROGRAM...             skip unless these exist and can be confined
//	namespaces                  skip unless the sandbox has them
//	await FILE                  wait for a file to appear
//	cut FILE BYTES              shorten a file
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Values["t"] = env.T()
			env.Setenv("SVM_HOME", t.TempDir())
			env.Setenv("HOME", t.TempDir())
			env.Setenv("EXAMPLES", examples)
			env.Setenv("NO_COLOR", "1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":      exits,
			"json":       checkJSON,
			"keep":       func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], field(ts, args[1])) },
			"need":       need,
			"namespaces": needNamespaces,
			"await":      await,
			"cut": func(ts *testscript.TestScript, _ bool, args []string) {
				size, _ := strconv.ParseInt(args[1], 10, 64)
				ts.Check(os.Truncate(ts.MkAbs(args[0]), size))
			},
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func checkJSON(ts *testscript.TestScript, _ bool, args []string) {
	for ; len(args) > 0; args = args[2:] {
		if got := field(ts, args[0]); !regexp.MustCompile(`^(?s:` + args[1] + `)$`).MatchString(got) {
			ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
		}
	}
}

// field returns a string's text, another value's JSON, or "absent".
func field(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		found := false
		switch holder := value.(type) {
		case map[string]any:
			value, found = holder[key]
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i < len(holder) {
				value, found = holder[i], true
			}
		}
		if !found {
			return "absent"
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	data, _ := json.Marshal(value)
	return string(data)
}

func need(ts *testscript.TestScript, _ bool, programs []string) {
	t := ts.Value("t").(testing.TB)
	testenv.Need(t, append(programs, "bash")...)
	if report := confine.Probe(); report.Tier == confine.Unconfined {
		testenv.Missing(t, "confinement: "+report.Reason)
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s never appeared", args[0])
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	var manual []byte
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	for commands := (&app{}).rootCommand().Commands(); len(commands) > 0; commands = commands[1:] {
		cmd := commands[0]
		commands = append(commands, cmd.Commands()...)
		path := cmd.CommandPath()
		if cmd.Parent().Name() == "completion" {
			path = cmd.Name() // a shell
		}
		for _, name := range append(regexp.MustCompile(`--[a-z-]+`).FindAllString(cmd.Flags().FlagUsages(), -1), path) {
			if !strings.Contains(string(manual), name) {
				t.Errorf("the manual lacks %s, of %s", name, cmd.CommandPath())
			}
		}
	}
}

func TestEveryErrorCodeIsDocumented(t *testing.T) {
	source, errSource := os.ReadFile("../../ir/error.go")
	manual, errManual := os.ReadFile("../../docs/errors.md")
	if err := errors.Join(errSource, errManual); err != nil {
		t.Fatal(err)
	}
	for _, code := range regexp.MustCompile(`E_[A-Z_]+`).FindAllString(string(source), -1) {
		if !strings.Contains(string(manual), "| `"+code+"` |") {
			t.Errorf("docs/errors.md lacks %s", code)
		}
	}
}

func TestCorpusBuildsInOneCommand(t *testing.T) {
	skills, _ := filepath.Glob(filepath.Join(testenv.Corpus(t), "*", "*", "SKILL.md"))
	out := t.TempDir()
	cmd := exec.Command("svm", append([]string{"build", "-o", out}, skills...)...)
	cmd.Env = append(os.Environ(), "SVM_HOME="+t.TempDir())
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	if modules, _ := os.ReadDir(out); len(modules) != len(skills) {
		t.Errorf("%d modules from %d skills", len(modules), len(skills))
	}
}
