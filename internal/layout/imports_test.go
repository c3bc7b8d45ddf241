package layout

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/svm/svm/"

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Name, Doc, Export string
	GoFiles, Deps                 []string
}

func list(t *testing.T, env []string, args ...string) (packages []listed) {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = "../..", append(os.Environ(), env...), t.Output()
	out, err := cmd.Output()
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		packages = append(packages, listed{})
		err = decoder.Decode(&packages[len(packages)-1])
	}
	if err != nil || len(packages) == 0 {
		t.Fatalf("go list gave %d packages: %v", len(packages), err)
	}
	return packages
}

func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

// reaches has, for each layer, the folders of this module that it may depend on, however indirectly.
var reaches = map[string][]string{
	"ir":        {"ir", "internal/bytecode"},
	"stdlib":    {"stdlib"},
	"vm":        {"vm", "ir", "internal/bytecode"},
	"lower":     {"lower", "vm", "ir", "stdlib", "internal"},
	"hostcalls": {"hostcalls", "vm", "ir", "internal"},
	"internal":  {"internal", "lower", "vm", "ir", "stdlib", "edge"},
}

// heavy has the libraries that a program which embeds only one layer must not link.
var heavy = map[string][]string{
	"vm":        {"github.com/yuin/goldmark", "modernc.org/sqlite", "github.com/modelcontextprotocol"},
	"hostcalls": {"modernc.org/sqlite", "github.com/modelcontextprotocol"},
	"lower":     {"modernc.org/sqlite", "github.com/modelcontextprotocol"},
}

// testSupport compiles the cases that hosts are tested on.
const testSupport = module + "vm/internal/conformance"

func TestImportsPointOneWay(t *testing.T) {
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, p := range list(t, []string{"GOOS=" + system}, "-json=ImportPath,Deps", "./...") {
			layer, _, _ := strings.Cut(strings.TrimPrefix(p.ImportPath, module), "/")
			if reaches[layer] == nil || within(p.ImportPath, testSupport) {
				continue
			}
			for _, dep := range p.Deps {
				own, isOwn := strings.CutPrefix(dep, module)
				if isOwn && !within(own, reaches[layer]...) || within(dep, heavy[layer]...) {
					t.Errorf("on %s, %s depends on %s", system, p.ImportPath, dep)
				}
			}
		}
	}
}

func TestEachPackageSaysWhatItIsFor(t *testing.T) {
	for _, p := range list(t, nil, "-json=ImportPath,Name,Doc,GoFiles", "./...") {
		switch {
		case len(p.GoFiles) == 0: // go list does not read the comments of tests
		case p.Doc == "":
			t.Errorf("%s has no package comment", p.ImportPath)
		case p.Name != "main" && !strings.HasPrefix(p.Doc, "Package "+p.Name+" "):
			t.Errorf("the comment of %s does not start with its name: %s", p.ImportPath, p.Doc)
		}
	}
}
