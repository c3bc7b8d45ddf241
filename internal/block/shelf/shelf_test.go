package shelf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func add(t testing.TB, s *Shelf, slot Slot, plan, wasm string) *Version {
	t.Helper()
	v := &Version{Key: Key{Slot: slot}, Plan: plan, Learned: json.RawMessage("{}")}
	err := s.Update(slot, func(e *Edit) error {
		err := e.Put(v, []byte(wasm))
		e.Blocks = append(e.Blocks, &Block{Name: plan, Versions: []*Standing{{ID: v.ID, State: Offered}}})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// load reads all that a slot's first block needs.
func load(s *Shelf, slot Slot) error {
	ledger, err := s.Ledger(slot)
	if err != nil {
		return err
	}
	v, err := s.Version(ledger.Blocks[0].Versions[0].ID)
	if err == nil {
		_, err = s.Module(v)
	}
	return err
}

func keepAll(*Ledger, *Block) bool { return true }

func TestChangedFilesAreRejectedAndCollected(t *testing.T) {
	slot, other := Slot{Program: "p", Step: "a"}, Slot{Program: "p", Step: "b"}
	replace := func(name, old, new string) func(*Shelf, *Version, *Version) error {
		return func(s *Shelf, v, _ *Version) error {
			path := s.path(map[string]string{"ledger": ledgerName(slot), "version": versionName(v.ID), "module": moduleName(v.Module)}[name])
			data, _ := os.ReadFile(path)
			return os.WriteFile(path, bytes.Replace(data, []byte(old), []byte(new), 1), 0o600)
		}
	}
	copyOver := func(s *Shelf, from, to string) error {
		data, _ := s.read(from)
		return s.write(to, data)
	}
	for name, change := range map[string]func(s *Shelf, v, neighbour *Version) error{
		"standing":    replace("ledger", Offered, Promoted),
		"plan":        replace("version", "first", "worse"),
		"module":      replace("module", "one", "two"),
		"header":      replace("version", "svm-block 1", "svm-block 0"),
		"lost module": func(s *Shelf, v, _ *Version) error { return os.Remove(s.path(moduleName(v.Module))) },
		"huge module": func(s *Shelf, v, _ *Version) error { return os.Truncate(s.path(moduleName(v.Module)), maxFile+1) },
		"no file": func(s *Shelf, v, _ *Version) error {
			return errors.Join(os.Remove(s.path(versionName(v.ID))), os.Mkdir(s.path(versionName(v.ID)), 0o700))
		},
		"empty ledger":   func(s *Shelf, _, _ *Version) error { return s.write(ledgerName(slot), nil) },
		"another ledger": func(s *Shelf, _, _ *Version) error { return copyOver(s, ledgerName(other), ledgerName(slot)) },
		"another version": func(s *Shelf, v, neighbour *Version) error {
			return copyOver(s, versionName(neighbour.ID), versionName(v.ID))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := Open(t.TempDir())
			v, neighbour := add(t, s, slot, "first", "one"), add(t, s, other, "second", "other")
			if err := load(s, slot); err != nil {
				t.Fatal(err)
			}
			if err := change(s, v, neighbour); err != nil {
				t.Fatal(err)
			}
			if err := load(s, slot); !isRejected(err) {
				t.Fatalf("got %v", err)
			}
			if _, _, err := s.Collect(keepAll, false); err != nil {
				t.Fatal(err)
			}
			if ledgers, problems := s.Ledgers(); len(ledgers) != 1 || problems != nil || load(s, other) != nil || len(s.names("versions/*")) != 1 {
				t.Errorf("after collecting: %v, %v, %v", ledgers, problems, s.names("*/*"))
			}
		})
	}
}

func TestNothingIsLoadedOrRemovedThatCannotBeJudged(t *testing.T) {
	slot := Slot{Program: "p", Step: "a"}
	changes := map[string]func(*Shelf) error{
		"is gone or damaged": func(s *Shelf) error { return os.Remove(s.path(keyFile)) },
		"has format 2": func(s *Shelf) error {
			data, _ := s.read(ledgerName(slot))
			return s.write(ledgerName(slot), bytes.Replace(data, []byte("svm-block 1"), []byte("svm-block 2"), 1))
		},
	}
	if runtime.GOOS != "windows" {
		changes["other users"] = func(s *Shelf) error { return os.Chmod(s.path(keyFile), 0o640) }
	}
	for want, change := range changes {
		s := Open(t.TempDir())
		add(t, s, slot, "first", "one")
		if err := change(s); err != nil {
			t.Fatal(err)
		}
		if err := load(s, slot); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
		if removed, _, err := s.Collect(keepAll, false); err == nil || removed != nil {
			t.Errorf("%s: collected %v, %v", want, removed, err)
		}
	}
}

func TestEqualModulesAreStoredOnce(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, Slot{Program: "p"}, "first", "same")
	add(t, s, Slot{Program: "q"}, "second", "same")
	removed, _, err := s.Collect(func(l *Ledger, _ *Block) bool { return l.Program == "q" }, false)
	if err != nil || len(removed) != 2 || len(s.names("modules/*")) != 1 || s.Has("p") || load(s, Slot{Program: "q"}) != nil {
		t.Errorf("removed %v, left %v: %v", removed, s.names("*/*"), err)
	}
}

func TestWritersLoseNoUpdate(t *testing.T) {
	const writers = 20
	dir, slot := t.TempDir(), Slot{Program: "p"}
	add(t, Open(dir), slot, "first", "one")
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			s := Open(dir)
			err := s.Update(slot, func(e *Edit) error {
				e.Blocks[0].Versions[0].Hits++
				return nil
			})
			if err != nil || load(s, slot) != nil {
				t.Error(err, load(s, slot))
			}
		})
	}
	all.Wait()
	if ledger, err := Open(dir).Ledger(slot); err != nil || ledger.Blocks[0].Versions[0].Hits != writers {
		t.Errorf("got %+v, %v", ledger, err)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dx", times), func(b *testing.B) {
			s := Open(b.TempDir())
			for i := range 5 * times {
				add(b, s, Slot{Program: "p", Step: fmt.Sprint(i)}, strings.Repeat("plan", 5000), fmt.Sprint(i))
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := s.Collect(keepAll, true); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
