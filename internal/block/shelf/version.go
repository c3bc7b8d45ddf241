package shelf

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/svm/svm/ir"
)

// Key is all that a version was learned under. The program's identity covers the
// slot's prompt, the type of its answer and the schemas of its tools.
type Key struct {
	Slot
	Model    string   `json:"model"`
	Tools    []string `json:"tools,omitempty"`    // of the slot, that it calls
	Platform string   `json:"platform"`           // such as linux/amd64
	Programs []string `json:"programs,omitempty"` // that its scripts start
	// Project is a digest of the one project that may use it, or "" if it holds no project's data.
	Project string `json:"project,omitempty"`
	Folder  string `json:"folder"` // the working folder, from the project's top
}

// Version is one form of a block. It never changes.
type Version struct {
	// ID is a digest of the rest. [Edit.Put] sets it.
	ID     string `json:"-"`
	Key    Key    `json:"key"`
	Parent string `json:"parent,omitempty"` // the version that it was made from
	Reason string `json:"reason"`           // why it was made
	// Runs are those that it came from.
	Runs []string `json:"runs"`
	// Plan holds its template, the order of its calls and its types.
	Plan string `json:"plan"`
	// Module is the SHA-256 of the plan, linked. [Edit.Put] sets it.
	Module string `json:"module"`
	// Learned is its recorded cases, and whatever else its maker needs again.
	Learned json.RawMessage `json:"learned"`
}

const idLength = 12

func versionName(id string) string    { return "versions/" + id }
func moduleName(digest string) string { return "modules/" + digest + ".wasm" }

func sum(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:])
}

// Put stores a version and its module, which equal versions share, and sets the
// version's ID. It lasts if the ledger names it when the update ends.
func (e *Edit) Put(v *Version, wasm []byte) error {
	v.Module = sum(wasm)
	if kept, _ := e.shelf.read(moduleName(v.Module)); !bytes.Equal(kept, wasm) {
		if err := e.shelf.write(moduleName(v.Module), wasm); err != nil {
			return err
		}
	}
	body, err := json.Marshal(v)
	if err != nil {
		return ir.AsError(err, ir.EInternal)
	}
	v.ID = sum(body)[:idLength]
	return e.shelf.writeSigned(versionName(v.ID), v)
}

// Version returns a version that a ledger or a journal names.
func (s *Shelf) Version(id string) (*Version, error) {
	if _, err := hex.DecodeString(id); err != nil || len(id) != idLength {
		return nil, ir.Errorf(ir.EUsage, "%.40q is not the name of a block's version", id).Hintf("svm blocks lists them")
	}
	v := &Version{ID: id}
	if err := s.readSigned(versionName(id), v); errors.Is(err, fs.ErrNotExist) {
		return nil, s.rejected(versionName(id), "it is gone")
	} else if err != nil {
		return nil, err
	}
	return v, nil
}

// Module returns a version's module.
func (s *Shelf) Module(v *Version) ([]byte, error) {
	name := moduleName(v.Module)
	switch wasm, err := s.read(name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, s.rejected(name, "it is gone")
	case err != nil:
		return nil, err
	case sum(wasm) != v.Module:
		return nil, s.rejected(name, "it does not match its hash")
	default:
		return wasm, nil
	}
}
