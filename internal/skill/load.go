package skill

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/svm/svm/ir"
)

// Load reads the skill in a folder, named by the folder or by its SKILL.md. A
// Markdown file of any other name is a skill by itself, without its neighbours.
// Nothing outside the folder is packed, wherever its links point.
func Load(name string) (*Skill, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, unreadable(name, err).Hintf("give a skill's folder or its %s", MainFile)
	}
	abs, err := filepath.Abs(name)
	if err != nil {
		return nil, unreadable(name, err)
	}
	switch base := filepath.Base(abs); {
	case info.IsDir():
		return loadFolder(name, filepath.Base(abs))
	case isMain(base):
		return loadFolder(filepath.Dir(name), filepath.Base(filepath.Dir(abs)))
	case isMarkdown(base):
		file, err := readFile(os.OpenFile, name)
		if err != nil {
			return nil, unreadable(name, err)
		}
		return Parse(strings.TrimSuffix(base, filepath.Ext(base)), []ir.File{{Path: MainFile, Data: file.Data}})
	}
	return nil, ir.Errorf(ir.ESkill, "%s is not a skill", name).Hintf("give a skill's folder or its %s", MainFile)
}

func unreadable(name string, err error) *ir.Error {
	var known *ir.Error
	var pathErr *fs.PathError
	switch {
	case errors.As(err, &known):
		return known.At(ir.Pos{File: name})
	case errors.As(err, &pathErr):
		err = pathErr.Err
	}
	return ir.Errorf(ir.ESkill, "cannot read %s: %v", name, err)
}

// packer gathers the files of one folder.
type packer struct {
	Skill            // holds the files and remarks so far
	root    *os.Root // so that a link swapped in during the walk cannot lead outside
	dir     string   // absolute, without links
	entries int
	bytes   int
}

func loadFolder(dir, folderName string) (*Skill, error) {
	resolved, err := realPath(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	root, err := os.OpenRoot(resolved)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	defer root.Close()
	p := &packer{root: root, dir: resolved}
	entries, err := p.list(".")
	if err != nil {
		return nil, unreadable(dir, err)
	}
	if !holdsMain(entries) {
		return nil, noMain(dir, entries)
	}
	if err := p.packFolder(".", entries, []string{"."}); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(p.Files, func(f ir.File) bool { return isMain(f.Path) }) {
		i := slices.IndexFunc(p.Diagnostics, func(d ir.Diagnostic) bool { return isMain(d.File) })
		if i >= 0 {
			return nil, &ir.Error{Code: ir.ESkill, Message: p.Diagnostics[i].Message, Hint: p.Diagnostics[i].Hint, Pos: p.Diagnostics[i].Pos}
		}
	}
	s, err := Parse(folderName, p.Files)
	if err != nil {
		return nil, err
	}
	s.Diagnostics = append(p.Diagnostics, s.Diagnostics...)
	return s, nil
}

func realPath(name string) (string, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

func holdsMain(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isMain(e.Name()) && !e.IsDir() })
}

func noMain(dir string, entries []fs.DirEntry) error {
	const shown = 3
	err := ir.Errorf(ir.ESkill, "%s has no %s", dir, MainFile)
	for _, e := range entries {
		if name := strings.ToLower(e.Name()); !e.IsDir() && (strings.HasPrefix(name, "skill.m") || name == "skills.md" || name == "skill.txt") {
			return err.Hintf("rename %s to %s", e.Name(), MainFile)
		}
	}
	if inside := Find(dir); len(inside) > 0 {
		return err.Hintf("name one of the skills inside it, such as %s", strings.Join(inside[:min(shown, len(inside))], ", "))
	}
	return err.Hintf("give a skill's folder or its %s", MainFile)
}

func (p *packer) list(dir string) ([]fs.DirEntry, error) { return fs.ReadDir(p.root.FS(), dir) }

// packFolder packs entries under the name folder. The trail holds the real
// path of each folder on the way here, this one last.
func (p *packer) packFolder(folder string, entries []fs.DirEntry, trail []string) error {
	if len(trail) > maxDepth {
		return ir.Errorf(ir.ELimit, "a skill's folders may nest at most %d deep", maxDepth).At(ir.Pos{File: folder}).Hintf("flatten them")
	}
	for _, e := range entries {
		if p.entries++; p.entries > maxFiles {
			return ir.Errorf(ir.ELimit, "a skill may hold at most %d files and folders", maxFiles).At(ir.Pos{File: folder}).
				Hintf("give the skill a folder of its own")
		}
		if err := p.pack(path.Join(folder, e.Name()), e, trail); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) pack(name string, e fs.DirEntry, trail []string) error {
	source, mode := path.Join(trail[len(trail)-1], e.Name()), e.Type()
	switch {
	case isSecret(e.Name()):
		p.leaveOut(name, "pass its values with env: or secret: grants", "it may hold secrets")
		return nil
	case isClutter(e.Name()):
		return nil
	case !utf8.ValidString(name) || strings.Contains(name, `\`):
		p.leaveOut(strings.ToValidUTF8(name, "?"), "rename it", "its name is not valid on every system")
		return nil
	case mode&fs.ModeSymlink != 0:
		if source, mode = p.follow(name, source); source == "" {
			return nil
		}
	}
	switch {
	case mode.IsDir() && slices.Contains(trail, source):
		p.leaveOut(name, "remove the link", "it is a link to a folder that holds it")
	case mode.IsDir():
		entries, err := p.list(source)
		if err != nil {
			return unreadable(name, err)
		}
		if !slices.ContainsFunc(entries, marksGenerated) {
			return p.packFolder(name, entries, append(slices.Clip(trail), source))
		}
	case mode.IsRegular():
		return p.packFile(name, source)
	default:
		p.leaveOut(name, "replace it with an ordinary file", "it is a pipe, socket or device")
	}
	return nil
}

// follow returns what a link leads to, or nothing if that may not be packed.
func (p *packer) follow(name, link string) (string, fs.FileMode) {
	target, err := filepath.EvalSymlinks(filepath.Join(p.dir, link))
	if err != nil {
		p.leaveOut(name, "repair or remove the link", "it is a broken link, or part of a loop of links")
		return "", 0
	}
	rel, err := filepath.Rel(p.dir, target)
	if err != nil || !filepath.IsLocal(rel) {
		p.leaveOut(name, "copy what it points to into the folder, or build the folder that holds the original", "it is a link that leaves the skill's folder")
		return "", 0
	}
	rel = filepath.ToSlash(rel)
	info, err := p.root.Stat(rel)
	if err != nil || slices.ContainsFunc(strings.Split(rel, "/"), func(part string) bool { return isClutter(part) || isSecret(part) }) {
		p.leaveOut(name, "remove the link", "it is a link to something that is never packed")
		return "", 0
	}
	return rel, info.Mode()
}

func (p *packer) packFile(name, source string) error {
	file, err := readFile(p.root.OpenFile, source)
	if err != nil {
		return unreadable(name, err)
	}
	if isOwnModule(file.Data) {
		return nil
	}
	if p.bytes += len(file.Data); p.bytes > maxTotalSize {
		return ir.Errorf(ir.ELimit, "a skill's files may hold at most %s together", size(maxTotalSize)).At(ir.Pos{File: name}).
			Hintf("keep large data outside the skill's folder")
	}
	file.Path = name
	p.Files = append(p.Files, file)
	return nil
}

func (p *packer) leaveOut(name, hint, why string) {
	p.warn(codeNotPacked, ir.Pos{File: name}, hint, "%s is not packed: %s", name, why)
}

// readFile opens without blocking, because a pipe with no writer would hang an ordinary open.
func readFile(open func(string, int, fs.FileMode) (*os.File, error), name string) (ir.File, error) {
	f, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ir.File{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return ir.File{}, err
	case !info.Mode().IsRegular():
		return ir.File{}, errors.New("it is a pipe, socket or device")
	case info.Size() > maxFileSize:
		return ir.File{}, ir.Errorf(ir.ELimit, "a skill's file may hold at most %s", size(maxFileSize)).Hintf("keep large data outside the skill's folder")
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return runnable(name, ir.File{Data: data, Executable: info.Mode()&0o111 != 0}), err
}

// runnable gives a script back what a zip file or a checkout on Windows takes
// from it: its right to run, and a start and line ends that a shell can read.
func runnable(name string, f ir.File) ir.File {
	if rest, marked := bytes.CutPrefix(f.Data, []byte("\ufeff")); marked && (bytes.HasPrefix(rest, []byte("#!")) || path.Ext(name) == ".sh") {
		f.Data = rest
	}
	firstLine, _, _ := bytes.Cut(f.Data, []byte("\n"))
	shebang := bytes.HasPrefix(firstLine, []byte("#!/")) || bytes.HasPrefix(firstLine, []byte("#! /"))
	f.Executable = f.Executable || shebang
	if (shebang || path.Ext(name) == ".sh") && bytes.HasSuffix(firstLine, []byte("\r")) {
		f.Data = bytes.ReplaceAll(f.Data, []byte("\r\n"), []byte("\n"))
	}
	return f
}
