package page

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/fromrun"
	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/vm"
)

const hostile = `</td></pre>"'><script>document.title="x"</script><img src=x onerror=alert(1)>`

// hostilePage is the report of a run in which every text tries to be markup.
func hostilePage(t *testing.T) []byte {
	plan := "steps:\n  - {ask: '${{ task }}'}\n  - {if: 'False', read: notes.txt}"
	module := testskill.Module(t, plan, map[string]string{"SKILL.md": "---\nname: s\n---\n" + hostile + "\n\nA \u202eturned line.\n"})
	journal := new(vm.MemoryJournal)
	if _, err := module.Run(t.Context(), vm.Config{Journal: journal, Input: vm.Input{Task: hostile}}); err != nil {
		t.Fatal(err)
	}
	attempt, err := fromrun.Attempt(t.Context(), module.Program(), journal, fromrun.Run{ID: "r", Agent: hostile, Grants: []string{"fs:/" + hostile}})
	if err != nil {
		t.Fatal(err)
	}
	attempt.Rules = []evidence.Rule{{Text: hostile, Line: 4, Verdict: evidence.Broken, Receipts: []evidence.Receipt{{File: hostile, Line: 1}}}}
	var p Page
	var out bytes.Buffer
	p.Add(gather.Item{Attempt: attempt, Program: module.Program(), Journal: journal})
	if err := p.Write(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func checkPage(t *testing.T, page []byte) {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	ids, links := []string{"closed"}, []string{}
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		} else if node.Data == "script" || node.Data == "img" {
			t.Errorf("the page has a <%s>", node.Data)
		}
		for _, a := range node.Attr {
			switch a.Key {
			case "id":
				ids = append(ids, a.Val)
			case "href", "src":
				links = append(links, strings.TrimPrefix(a.Val, "#"))
			}
		}
	}
	for _, link := range links {
		if !slices.Contains(ids, link) {
			t.Errorf("the link %q leads off the page", link)
		}
	}
	for _, want := range []string{hostile, `A \u202eturned`, `"import":"svm:model.ask"`, "The record cannot be read"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("the page does not show %q", want)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) { checkPage(t, hostilePage(t)) }

func TestInABrowser(t *testing.T) {
	testenv.Need(t, "chromium")
	dir := t.TempDir()
	file := filepath.Join(dir, "report.html")
	if err := os.WriteFile(file, hostilePage(t), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), "chromium", append(args, "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+dir, "file://"+file)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	checkPage(t, dom)
}
