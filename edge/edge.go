// Package edge writes the project that serves a skill from Cloudflare Workers.
//
// The rest of this folder is the JavaScript host, an npm package. Its source is
// embedded here, so that a project needs neither this repository nor a
// published copy of the package.
package edge

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/svm/svm/ir"
)

//go:embed package.json project src
var source embed.FS

const (
	// ownFolder holds all that a later build replaces.
	ownFolder  = "svm"
	moduleFile = "skill.wasm"
	wrangler   = "^4.0.0"
)

// Project is a skill that is ready to be written as a worker.
type Project struct {
	Name   string   // of the skill
	Module []byte   // linked with only the imports that Caps cover
	Caps   []string // as they were typed: the worker has its own working folder
}

// Write makes dir a project that wrangler can deploy. In a project that is
// already there it replaces the skill, the grants and the host, and keeps what
// its owner may have edited.
func (p Project) Write(dir string) error {
	if err := checkFolder(dir); err != nil {
		return err
	}
	files, err := p.files(dir)
	if err != nil {
		return err
	}
	for name, data := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func checkFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || exists(dir, ownFolder, moduleFile) {
		return nil
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return ir.Errorf(ir.EUsage, "%s holds other files, and is no worker that svm wrote", dir).Hintf("name a new folder with -o")
		}
	}
	return err
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

// files returns what to write into dir, by path.
func (p Project) files(dir string) (map[string][]byte, error) {
	name := WorkerName(p.Name)
	manifest, err := packageFile(dir, name)
	if err != nil {
		return nil, err
	}
	module, err := exportGlobals(p.Module)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{
		"package.json":               manifest,
		ownFolder + "/" + moduleFile: module,
		ownFolder + "/caps.json":     indented(append([]string{}, p.Caps...)),
	}
	return files, fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := source.ReadFile(path)
		switch folder, rest, _ := strings.Cut(path, "/"); {
		case folder == "src" && rest != "node.ts":
			files[ownFolder+"/"+rest] = data
		case folder == "project":
			// Under its own name it would apply to this repository, and not be embedded.
			if rest = strings.Replace(rest, "gitignore", ".gitignore", 1); !exists(dir, rest) {
				files[rest] = []byte(strings.ReplaceAll(string(data), "WORKER_NAME", name))
			}
		}
		return err
	})
}

// packageFile returns the project's package.json, with the libraries that this host was tested with.
func packageFile(dir, name string) ([]byte, error) {
	type dependent struct{ Dependencies map[string]string }
	var host dependent
	data, err := source.ReadFile("package.json")
	if err == nil {
		err = json.Unmarshal(data, &host)
	}
	if err != nil {
		return nil, err
	}
	fields := map[string]any{
		"name": name, "private": true, "type": "module",
		"scripts":         map[string]string{"dev": "wrangler dev", "deploy": "wrangler deploy"},
		"devDependencies": map[string]string{"wrangler": wrangler},
	}
	project := dependent{Dependencies: map[string]string{}}
	path := filepath.Join(dir, "package.json")
	if data, err := os.ReadFile(path); err == nil {
		fields = nil
		if json.Unmarshal(data, &fields) != nil || json.Unmarshal(data, &project) != nil || fields == nil || project.Dependencies == nil {
			return nil, ir.Errorf(ir.EUsage, "%s cannot be read as a package", path).Hintf("mend it, or delete it to get a new one")
		}
	}
	maps.Copy(project.Dependencies, host.Dependencies)
	fields["dependencies"] = project.Dependencies
	return indented(fields), nil
}

func indented(value any) []byte {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // it holds only strings, and what was parsed from JSON
	return []byte(out.String())
}

// WorkerName makes a skill's name one that Cloudflare and npm both take.
func WorkerName(skill string) string {
	words := strings.FieldsFunc(strings.ToLower(skill), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	if name == "" {
		return "skill"
	}
	return strings.TrimRight(name[:min(len(name), 54)], "-")
}
