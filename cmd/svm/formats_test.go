package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestOldFormats runs the script in each folder of testdata/formats on a copy of
// the files beside it, which an earlier svm wrote.
func TestOldFormats(t *testing.T) {
	scripts, _ := filepath.Glob("../../testdata/formats/[0-9]*/check.txtar")
	if len(scripts) == 0 {
		t.Fatal("testdata/formats holds no recording")
	}
	for _, script := range scripts {
		t.Run(filepath.Base(filepath.Dir(script)), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Files: []string{script},
				Setup: func(env *testscript.Env) error {
					env.Values["t"] = env.T()
					env.Setenv("SVM_HOME", filepath.Join(env.WorkDir, "store"))
					env.Setenv("HOME", t.TempDir())
					return os.CopyFS(env.WorkDir, os.DirFS(filepath.Dir(script)))
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": checkJSON, "need": need},
			})
		})
	}
}
