package library

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	maxMain   = 8 << 20
	maxModule = 256 << 20
)

// A record is what reading a skill's main file gave.
type record struct {
	Stamp             stamp
	Sum               string // of the main file and the size of the plan
	Name, Description string
	Manual            bool
	Problem           string
	Profile           profile
}

var manualKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)(^[ \t]*|[{,]\s*)["']?disable-model-invocation["']?[ \t]*:\s*["']?(true|yes|on)\b`)
})

// Manual reports whether a skill's frontmatter, which need not be valid YAML, says that only a person may start it.
func Manual(s *skill.Skill) bool {
	text := s.File(skill.MainFile).Data
	if len(s.Sections) > 0 && s.Sections[0].File == skill.MainFile {
		text = text[:s.Sections[0].Start]
	}
	return manualKey().Match(text)
}

func describe(p place, known stems) *record {
	r := &record{Stamp: p.stamp, Name: filepath.Base(p.path)}
	if p.path == p.main {
		r.Name = strings.TrimSuffix(r.Name, filepath.Ext(r.Name))
	}
	s, err := read(p, r.Name)
	if err != nil {
		r.Problem = ir.AsError(cause(err), ir.ESkill).Message
		if errors.Is(err, fs.ErrPermission) {
			r.Stamp = stamp{} // a change of permissions would not show in it
		}
		return r
	}
	sum := sha256.Sum256(s.File(skill.MainFile).Data)
	r.Sum = fmt.Sprintf("%x %d", sum[:12], p.stamp[2])
	r.Name, r.Description = s.Name, strings.Join(strings.Fields(s.Description), " ")
	r.Manual, r.Profile = Manual(s), profileOf(s, known)
	return r
}

// read parses a skill's main file alone.
func read(p place, name string) (*skill.Skill, error) {
	limit, packed := int64(maxMain), isModule(p.main)
	if packed {
		limit = maxModule
	}
	data, err := disk.ReadRegular(p.main, limit)
	if err != nil {
		return nil, err
	}
	if packed {
		program, err := vm.Extract(data)
		if err != nil {
			return nil, err
		}
		name, data = program.Manifest.Name, nil
		if main := program.File(skill.MainFile); main != nil {
			data = main.Data
		}
	}
	return skill.Parse(name, []ir.File{{Path: skill.MainFile, Data: data}})
}
