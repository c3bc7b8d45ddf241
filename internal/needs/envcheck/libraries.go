package envcheck

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/needs/library"
	"github.com/svm/svm/internal/toolchain"
)

// pythonProbe prints, for each pair of a distribution and its module, the
// version, "?" if only the module is there, or "-". It imports none of them,
// and nothing from the working folder.
const pythonProbe = `import sys
sys.path[:] = [p for p in sys.path if p]
from importlib import machinery, metadata
def present(module):
    path = None
    for part in module.split("."):
        spec = machinery.PathFinder.find_spec(part, path)
        if spec is None:
            return False
        path = list(spec.submodule_search_locations._path if hasattr(spec.submodule_search_locations, "_path") else spec.submodule_search_locations or [])
    return True
for name, module in zip(sys.argv[1::2], sys.argv[2::2]):
    try:
        version = metadata.version(name)
    except Exception:
        version = "?" if present(module) else "-"
    print("svm-found", version)
`

func (c *checker) parse(kind library.Kind, texts []string) []library.Requirement {
	var list []library.Requirement
	for _, text := range texts {
		r, ok := library.Parse(kind, text)
		if !ok {
			c.unresolved = append(c.unresolved, fmt.Sprintf("%q (not a library's name with versions)", text))
		} else if r.Marker == "" { // one with a marker may not apply here, so it never blocks
			list = append(list, r)
		}
	}
	return list
}

// judge compares a library's version, which is "" if it is absent, with what is needed.
func (c *checker) judge(r library.Requirement, version string) {
	what := "the Python library " + r.String()
	if r.Kind == library.Node {
		what = "the npm package " + r.String()
	}
	switch ok, known := library.Satisfies(version, r.Versions); {
	case version == "":
		c.missing = append(c.missing, what)
	case !known:
		c.unresolved = append(c.unresolved, fmt.Sprintf("%s (found version %s)", what, version))
	case !ok:
		c.missing = append(c.missing, fmt.Sprintf("%s (found %s)", what, version))
	default:
		return
	}
	c.libraries = true
}

func (c *checker) python(texts, commands []string) {
	requirements := c.parse(library.Python, texts)
	if len(requirements) == 0 {
		return
	}
	// The libraries must be there for the interpreter that the skill names.
	interpreter, named := "python3", false
	if i := slices.IndexFunc(commands, func(command string) bool { return strings.HasPrefix(command, "python") }); i >= 0 {
		interpreter, _ = splitCommand(commands[i])
		named = true
	}
	args := []string{"-c", pythonProbe}
	for _, r := range requirements {
		args = append(args, r.Name, library.Module(r.Name))
	}
	if c.find(interpreter) == "" {
		if !named {
			c.anyCommand([]string{interpreter})
		}
		for _, r := range requirements {
			c.judge(r, "")
		}
		return
	}
	output, err := c.probe(interpreter, args...)
	answers := strings.Split(output, "svm-found ")[1:]
	if err == nil && len(answers) != len(requirements) {
		err = fmt.Errorf("%s gave no answer", interpreter)
	}
	if err != nil {
		c.unresolved = append(c.unresolved, fmt.Sprintf("the Python libraries %s (%v)", strings.Join(texts, ", "), err))
		return
	}
	for i, r := range requirements {
		version, _, _ := strings.Cut(answers[i], "\n")
		c.judge(r, strings.Trim(version, "-\r"))
	}
}

func (c *checker) node(texts []string) {
	requirements := c.parse(library.Node, texts)
	if len(requirements) == 0 {
		return
	}
	folders := filepath.SplitList(toolchain.Getenv(c.Env, "NODE_PATH"))
	for _, dir := range []string{c.SkillDir, c.Dir} {
		for last := ""; dir != last; last, dir = dir, filepath.Dir(dir) {
			folders = append(folders, filepath.Join(dir, "node_modules"))
		}
	}
	for _, r := range requirements {
		version := ""
		for _, folder := range folders {
			if version = packageVersion(filepath.Join(folder, r.Name, "package.json")); version != "" {
				break
			}
		}
		c.judge(r, version)
	}
}

func packageVersion(file string) string {
	data, err := disk.ReadRegular(file, 1<<20)
	if err != nil {
		return ""
	}
	var manifest struct{ Version string }
	if json.Unmarshal(data, &manifest) != nil || manifest.Version == "" {
		return "?"
	}
	return manifest.Version
}
