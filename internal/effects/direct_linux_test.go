package effects

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// A plain command starts without bash, and a second command brings bash back.
func TestPlainCommandsBehaveAsUnderBash(t *testing.T) {
	needShell(t, "setsid")
	w := newWorld(t)
	w.put("project/unmarked", "echo no interpreter is named\n")
	w.must(os.Chmod(filepath.Join(w.cwd, "unmarked"), 0o755))
	c := w.host("sh", "fs:.")
	for _, script := range []string{
		"cat readme", "cat", "cat absent", "cat ../outside/private", "./unmarked", "./readme", "no-such-program",
		"printenv PWD SHLVL HOME TMPDIR PATH", "setsid sh -c 'sleep 0.05; echo waited'", "grep -e SigBlk -e SigIgn /proc/self/status",
	} {
		var results [2]vm.ShellResult
		var failed [2]bool
		for i, ending := range []string{"", "; :"} {
			result, err := c.run(vm.ShellArgs{Script: vm.Bytes(script + ending), Stdin: []vm.Part{{Text: "input"}}})
			results[i], failed[i] = result, err != nil
		}
		w.equal([]any{script, results[0], failed[0]}, []any{script, results[1], failed[1]})
	}
	for _, box := range c.sandboxes.byNet {
		w.equal(c.sh("grep PPid /proc/self/status") == "PPid:\t1\n", box.Tier().Isolated())
	}
	c.sh("export COLOUR=red; cd /tmp; cat() { echo replaced; }")
	w.equal(c.sh("printenv COLOUR PWD")+c.sh("cat readme"), "red\n/tmp\nreplaced\n")
}

func TestAPlainCommandIsAskedToEnd(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	w.put("project/patient", "trap 'touch tidied; exit' TERM; sleep 60 & wait\n")
	c := w.host("sh", "fs:.")
	c.sh("ls") // so that starting the sandbox takes none of the time
	c.call.Timeout = time.Second
	_, err := c.try("bash patient")
	w.refused(err, ir.ELimit)
	_, err = os.Stat(filepath.Join(w.cwd, "tidied"))
	w.must(err)
}
