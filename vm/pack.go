package vm

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/link"
)

// The custom sections of a module.
const (
	sectionVersion  = "svm.version"  // moduleVersion, in decimal
	sectionManifest = "svm.manifest" // an ir.Manifest as JSON; it holds the source map
	sectionFiles    = "svm.files"    // a tar archive, compressed with zstd
)

const moduleVersion = 1

var compressor = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil) // fails only for a bad option
	return e
})

// Link joins a program with the interpreter into one WebAssembly module, which
// imports exactly what the program can reach. Equal programs give equal bytes.
func Link(p *ir.Program) ([]byte, error) {
	return LinkGranted(p, func(string) bool { return true })
}

// LinkGranted is [Link] without the imports that granted rejects, for a host that
// instantiates the module as it stands and supplies only those. A path that needs
// another ends as blocked. Imports that need no grant are always linked.
// [Effects.Offers] suits granted.
func LinkGranted(p *ir.Program, granted func(name string) bool) ([]byte, error) {
	if err := verify(p); err != nil {
		return nil, err
	}
	manifest, err := json.Marshal(p.Manifest)
	if err != nil {
		return nil, err
	}
	if err := checkManifest(manifest); err != nil {
		return nil, err
	}
	files, err := packFiles(p.Files)
	if err != nil {
		return nil, err
	}
	wasm := link.Link(p.Code, grantedImports(p, granted), []link.Section{
		{Name: sectionVersion, Data: []byte(strconv.Itoa(moduleVersion))},
		{Name: sectionManifest, Data: manifest},
		{Name: sectionFiles, Data: files},
	})
	if err := checkModule(wasm); err != nil {
		return nil, err
	}
	return wasm, nil
}

func grantedImports(p *ir.Program, granted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(p.Code.Imports), func(name string) bool { return needsGrant(name) && !granted(name) })
}

// Extract returns the verified program within a module. It runs nothing.
func Extract(wasm []byte) (*ir.Program, error) {
	if err := checkModule(wasm); err != nil {
		return nil, err
	}
	code, custom, err := link.Extract(wasm)
	if err != nil {
		return nil, ir.AsError(err, ir.EModule)
	}
	sections := map[string][]byte{}
	for _, section := range custom {
		sections[section.Name] = section.Data
	}
	for _, name := range []string{sectionVersion, sectionManifest, sectionFiles} {
		if _, ok := sections[name]; !ok {
			return nil, damaged("its section %s is missing", name)
		}
	}
	if version := string(sections[sectionVersion]); version != strconv.Itoa(moduleVersion) {
		return nil, ir.Errorf(ir.EModule, "the module has format %.20q, and this svm reads format %d", version, moduleVersion).
			Hintf("upgrade svm, or build the module again from its skill")
	}
	p := new(ir.Program)
	if p.Code, err = bytecode.Decode(code); err != nil {
		return nil, ir.AsError(err, ir.EModule).Hintf("upgrade svm, or build the module again from its skill")
	}
	if err := checkManifest(sections[sectionManifest]); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(sections[sectionManifest], &p.Manifest); err != nil {
		return nil, damaged("its manifest cannot be read: %v", err)
	}
	if p.Files, err = unpackFiles(sections[sectionFiles]); err != nil {
		if limit, ok := errors.AsType[*ir.Error](err); ok {
			return nil, limit
		}
		return nil, damaged("its files cannot be read: %v", err)
	}
	if err := verify(p); err != nil {
		return nil, err
	}
	return p, nil
}

func damaged(format string, args ...any) error {
	return ir.Errorf(ir.EModule, "the module is damaged: "+format, args...).Hintf("build it again from its skill")
}

func packFiles(files []ir.File) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, f := range files {
		header := &tar.Header{Name: f.Path, Size: int64(len(f.Data)), Mode: 0o644}
		if f.Executable {
			header.Mode = 0o755
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.Data); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return compressor().EncodeAll(archive.Bytes(), nil), nil
}

func unpackFiles(packed []byte) ([]ir.File, error) {
	stream, err := zstd.NewReader(bytes.NewReader(packed), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	var files []ir.File
	var size int64
	for r := tar.NewReader(io.LimitReader(stream, 2*maxModule)); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			_, err := io.Copy(io.Discard, io.LimitReader(stream, 1<<20)) // reaches the checksum
			return files, err
		} else if err != nil {
			return nil, err
		}
		size += min(header.Size, maxModule+1) + int64(len(header.Name))
		if err := checkFiles(len(files)+1, size); err != nil {
			return nil, err
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(r, data); err != nil {
			return nil, err
		}
		files = append(files, ir.File{Path: header.Name, Data: data, Executable: header.Mode&0o100 != 0})
	}
}

// verify checks the bytecode, and all that hosts rely on in the manifest and files.
func verify(p *ir.Program) error {
	if p.Code == nil {
		return damaged("it has no bytecode")
	}
	if err := p.Code.Verify(); err != nil {
		return ir.AsError(err, ir.EModule).Hintf("build the module again from its skill")
	}
	for _, name := range p.Code.Imports {
		if !slices.Contains(knownImports[:], name) {
			return ir.Errorf(ir.EModule, "the module imports %q, which this svm does not have", name).Hintf("upgrade svm")
		}
	}
	var size int64
	sizes := make(map[string]int, len(p.Files))
	for i, f := range p.Files {
		if !fs.ValidPath(f.Path) || f.Path == "." || strings.ContainsAny(f.Path, "\\\x00") || i > 0 && p.Files[i-1].Path >= f.Path {
			return damaged("it has a file named %q", f.Path)
		}
		sizes[f.Path], size = len(f.Data), size+int64(len(f.Path)+len(f.Data))
	}
	if err := checkFiles(len(p.Files), size); err != nil {
		return err
	}
	return verifyManifest(&p.Manifest, sizes)
}

var knownImports = [...]string{
	ir.ImportRead, ir.ImportWrite, ir.ImportShell, ir.ImportFetch, ir.ImportEnv, ir.ImportTool,
	ir.ImportAsk, ir.ImportAgent, ir.ImportConfirm, ir.ImportRegexp, ir.ImportFile, ir.ImportSleep,
}

func verifyManifest(m *ir.Manifest, sizes map[string]int) error {
	for _, s := range m.Sections {
		if size, ok := sizes[s.File]; !ok || s.Start < 0 || s.Start > s.End || s.End > size {
			return damaged("section %q lies outside its file", s.ID)
		}
	}
	for i, step := range m.Steps {
		if step.Parent < -1 || step.Parent >= i {
			return damaged("step %q has no parent", step.ID)
		}
	}
	if len(m.Entries) == 0 {
		return damaged("it has no entry")
	}
	for _, entry := range m.Entries {
		for _, want := range entry.Wants {
			if want.Step < 0 || want.Step >= len(m.Steps) {
				return damaged("no step wants %q", want.Cap)
			}
		}
	}
	return nil
}
