package shelf

import (
	"errors"
	"io/fs"
	"os"
	"slices"
)

// File is one of the shelf's files, by its path from the shelf's folder.
type File struct {
	Name  string
	Bytes int64
}

// Collect drops the blocks that keep refuses, and removes the files that are
// rejected or that nothing names any more. It returns those, and the size of
// the rest. It removes nothing while any file cannot be judged.
func (s *Shelf) Collect(keep func(*Ledger, *Block) bool, dryRun bool) (removed []File, kept int64, err error) {
	if _, err := os.Stat(s.dir); errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	}
	release, err := s.lock()
	if err != nil {
		return nil, 0, err
	}
	defer release()
	needed := map[string]bool{}
	var changed []*Ledger
	for _, name := range s.names("ledgers/*/*") {
		ledger := new(Ledger)
		if err := s.readSigned(name, ledger); isRejected(err) {
			continue
		} else if err != nil {
			return nil, 0, err
		}
		before := ledger.versions()
		ledger.Blocks = slices.DeleteFunc(ledger.Blocks, func(b *Block) bool {
			if keep(ledger, b) {
				err = errors.Join(err, s.mark(b, needed))
				return len(b.Versions) == 0
			}
			return true
		})
		if needed[name] = len(ledger.Blocks) > 0; needed[name] && ledger.versions() < before {
			changed = append(changed, ledger)
		}
	}
	for _, ledger := range changed {
		if err == nil && !dryRun {
			err = s.save(ledger)
		}
	}
	for _, name := range slices.Concat(s.names("ledgers/*/*"), s.names("versions/*"), s.names("modules/*")) {
		switch info, gone := os.Lstat(s.path(name)); {
		case err != nil || gone != nil:
		case needed[name]:
			kept += info.Size()
		default:
			if removed = append(removed, File{name, info.Size()}); !dryRun {
				err = s.remove(name)
			}
		}
	}
	return removed, kept, err
}

// mark notes the files that a block needs, and drops its versions that are rejected.
func (s *Shelf) mark(b *Block, needed map[string]bool) (problem error) {
	b.Versions = slices.DeleteFunc(b.Versions, func(standing *Standing) bool {
		v, err := s.Version(standing.ID)
		if err == nil {
			_, err = s.Module(v)
		}
		if err == nil {
			needed[versionName(v.ID)], needed[moduleName(v.Module)] = true, true
		} else if !isRejected(err) {
			problem = err
		}
		return isRejected(err)
	})
	return problem
}

func (l *Ledger) versions() (n int) {
	for _, b := range l.Blocks {
		n += len(b.Versions)
	}
	return n
}
