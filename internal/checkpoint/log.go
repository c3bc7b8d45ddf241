// Package checkpoint keeps what a run's steps overwrite, and puts it back.
//
// Every change to a file passes through a [Step], which first appends the
// path's earlier state to the run's [Log]. So a checkpoint is no more than a
// place in that log, and nothing ever looks at a file that was left alone.
// [Log.Plan] and [Plan.Apply] undo the log from its end.
//
// A log is a folder. Its file "log" holds a line with the format's version and
// then one JSON record a line. Small contents are in "pack" and large ones in
// files of their own. Content is written before its record, and a record before
// the change that it announces, so the process can be killed at any instant.
package checkpoint

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const header = "svm checkpoints 1\n"

// A killed process cannot note how it left its files. It does keep the log's
// time fresh, and whatever changed well after that is someone else's work.
const (
	heartbeat = 50 * time.Millisecond
	lastGasp  = 250 * time.Millisecond
)

// The kinds of record.
const (
	opSave    = "save" // Path is about to change from State
	opLeft    = "left" // the run has finished with Path, and left it in State
	opMove    = "move" // Path, in State, is about to be renamed To; the next record says if it was
	opMoved   = "moved"
	opStayed  = "stayed"
	opUndoing = "undoing" // a rollback is about to restore the saves in Undoes
	opUndone  = "undone"  // the records in Undoes count no more
	opRemark  = "remark"  // the call did something that cannot be undone
)

type record struct {
	Op       string   `json:"op"`
	Call     uint32   `json:"call,omitempty"`
	Path     vm.Bytes `json:"path,omitempty"`
	To       vm.Bytes `json:"to,omitempty"`
	Exchange bool     `json:"exchange,omitempty"`
	State    *state   `json:"state,omitempty"`
	Undoes   []int    `json:"undoes,omitempty"`
	Remark   *Remark  `json:"remark,omitempty"`

	index  int
	node   *node
	live   bool // a save or move that has not been undone
	edited bool // a save that did not find the path as the run had left it
}

// A Remark is something that a rollback cannot undo.
type Remark struct {
	Call uint32 `json:"call,omitempty"`
	Kind string `json:"kind"`
	What string `json:"what"`
}

// Log holds the checkpoints of one run, whose lock the caller holds. It is safe
// for concurrent use.
type Log struct {
	dir string

	// mu is held from a path's saving to the end of its change, so that the
	// records are in the order in which things happened.
	mu       sync.Mutex
	file     *os.File // nil until loaded
	size     int64
	contents contents
	stop     chan struct{}

	records  []*record
	root     *node
	unsealed map[*node]bool
	names    map[inode]map[*node]bool // of files that were left with several
	shared   map[inode]bool           // files that were saved with several names

	steps  map[*Step]bool
	latest uint32 // the last call to begin
}

// Open returns the log in dir. Nothing is read or made before the first change.
func Open(dir string) *Log { return &Log{dir: dir, steps: map[*Step]bool{}} }

// Exists reports whether anything was ever recorded.
func (l *Log) Exists() bool {
	_, err := os.Stat(filepath.Join(l.dir, "log"))
	return !errors.Is(err, fs.ErrNotExist)
}

// Close ends the steps that are still open. Their processes must have ended.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.steps)
	if l.file == nil {
		return nil
	}
	err := l.seal(l.unsealed, time.Time{})
	close(l.stop)
	err = errors.Join(err, l.file.Close(), l.contents.close())
	l.file = nil
	return storeError(err)
}

func storeError(err error) error {
	if known := (*ir.Error)(nil); err == nil || errors.As(err, &known) {
		return err
	}
	return ir.Errorf(ir.EStore, "cannot keep a checkpoint: %v", err).
		Hintf("no file is changed without one; check the store's free space and permissions")
}

func (l *Log) load() error {
	if l.file != nil {
		return nil
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(l.dir, "log"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	l.file, l.contents = file, contents{dir: l.dir}
	if err := l.recover(); err != nil {
		l.file = nil
		return errors.Join(err, file.Close())
	}
	l.stop = make(chan struct{})
	go beat(file.Name(), l.stop)
	return nil
}

func beat(path string, stop <-chan struct{}) {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-stop:
			return
		case <-tick:
			_ = os.Chtimes(path, time.Time{}, time.Now()) // a missed beat only makes a rollback more careful
		}
	}
}

// recover reads the log, and completes it if its last writer was killed.
func (l *Log) recover() error {
	info, err := l.file.Stat()
	if err != nil {
		return err
	}
	if err := l.read(l.file); err != nil {
		return err
	}
	if l.size < info.Size() {
		if err := l.file.Truncate(l.size); err != nil {
			return err
		}
	}
	if l.size == 0 {
		return l.write([]byte(header))
	}
	if move := l.pendingMove(); move != nil {
		there, err := glance(string(move.To))
		if err == nil {
			err = l.append(moveOutcome(there.Inode == move.State.Inode))
		}
		if err != nil {
			return err
		}
	}
	return l.seal(l.unsealed, info.ModTime())
}

// read takes in the whole lines of a log.
func (l *Log) read(from io.Reader) error {
	l.size, l.records, l.root = 0, nil, &node{}
	l.unsealed, l.names, l.shared = map[*node]bool{}, map[inode]map[*node]bool{}, map[inode]bool{}
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // a line that is cut short announced a change that never began
		} else if err != nil {
			return err
		}
		if r := new(record); l.size > 0 && json.Unmarshal(line, r) == nil && l.valid(r) {
			l.apply(r)
		} else if l.size > 0 || string(line) != header {
			return ir.Errorf(ir.EStore, "the checkpoints in %s are damaged at byte %d, or from a newer svm", l.dir, l.size).
				Hintf("upgrade svm, or restore the store from a backup")
		}
		l.size += int64(len(line))
	}
}

func (l *Log) valid(r *record) bool {
	for _, i := range r.Undoes {
		if i < 0 || i >= len(l.records) || l.records[i].node == nil {
			return false
		}
	}
	switch r.Op {
	case opSave, opLeft:
		return r.State != nil && isClean(r.Path)
	case opMove:
		return r.State != nil && isClean(r.Path) && isClean(r.To)
	case opMoved:
		move := l.pendingMove() // which cannot have put a folder inside itself
		return move != nil && !grant.Within(string(move.Path), string(move.To)) && !grant.Within(string(move.To), string(move.Path))
	case opStayed:
		return l.pendingMove() != nil
	}
	return r.Op == opUndoing || r.Op == opUndone || r.Op == opRemark && r.Remark != nil
}

func isClean(path vm.Bytes) bool {
	return filepath.IsAbs(string(path)) && filepath.Clean(string(path)) == string(path)
}

func (l *Log) pendingMove() *record {
	if n := len(l.records); n > 0 && l.records[n-1].Op == opMove {
		return l.records[n-1]
	}
	return nil
}

func moveOutcome(moved bool) *record {
	if moved {
		return &record{Op: opMoved}
	}
	return &record{Op: opStayed}
}

func (l *Log) write(lines []byte) error {
	if _, err := l.file.WriteAt(lines, l.size); err != nil {
		return errors.Join(err, l.file.Truncate(l.size))
	}
	l.size += int64(len(lines))
	return nil
}

func (l *Log) append(records ...*record) error {
	var lines []byte
	for _, r := range records {
		line, err := json.Marshal(r)
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	if err := l.write(lines); err != nil {
		return err
	}
	for _, r := range records {
		l.apply(r)
	}
	return nil
}

// apply brings what is known of the files up to date with one more record.
func (l *Log) apply(r *record) {
	move := l.pendingMove()
	r.index, l.records, l.latest = len(l.records), append(l.records, r), max(l.latest, r.Call)
	switch r.Op {
	case opSave:
		n := l.root.at(string(r.Path))
		r.node, r.live, r.edited = n, true, n.left != nil && (n.left.Late || !n.left.same(r.State))
		n.records = append(n.records, r)
		if r.State.linked() {
			l.shared[r.State.Inode] = true
		}
		l.unseal(r)
	case opLeft:
		n := l.root.at(string(r.Path))
		n.left = r.State
		delete(l.unsealed, n)
		if id := r.State.Inode; r.State.linked() {
			if l.names[id] == nil {
				l.names[id] = map[*node]bool{}
			}
			l.names[id][n] = true
		}
	case opMoved:
		from, to := l.root.at(string(move.Path)), l.root.at(string(move.To))
		from.swap(to)
		if r = move; r.Undoes == nil {
			r.node, r.live = from, true
			from.records, to.records = append(from.records, r), append(to.records, r)
		}
		fallthrough
	case opUndone:
		for _, i := range r.Undoes {
			l.records[i].live = false
		}
	case opUndoing:
		for _, i := range r.Undoes {
			l.unseal(l.records[i])
		}
	}
}

// affected returns the paths that change with a saved one: itself, and the file's other names.
func (l *Log) affected(save *record) []*node {
	nodes := []*node{save.node}
	for n := range l.names[save.State.Inode] {
		if save.State.linked() && (n.left == nil || n.left.Inode == save.State.Inode) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (l *Log) unseal(save *record) {
	for _, n := range l.affected(save) {
		n.left, l.unsealed[n] = nil, true
	}
}

// seal notes how paths were left, to tell later edits by. If the process that
// changed them was killed, alive is when it was last known to be running.
func (l *Log) seal(nodes map[*node]bool, alive time.Time) error {
	var records []*record
	for n := range nodes {
		path := n.path()
		s, _, err := look(path)
		if err != nil {
			return err
		}
		if !alive.IsZero() && s.exists() && s.Kind != folder {
			s.Unsure, s.Late = s.changed.After(alive), s.changed.After(alive.Add(lastGasp))
		}
		s.Attrs = nil
		records = append(records, &record{Op: opLeft, Path: vm.Bytes(path), State: s})
	}
	return l.append(records...)
}

// move renames under a record, which settles whether it happened even after a crash.
func (l *Log) move(r *record, rename func() error) (renameErr, logErr error) {
	if err := l.append(r); err != nil {
		return nil, err
	}
	renameErr = rename()
	return renameErr, l.append(moveOutcome(renameErr == nil))
}
