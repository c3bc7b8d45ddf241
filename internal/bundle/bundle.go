// Package bundle packs a run into one file that another machine can check and
// replay with nothing else. [Write] makes one, and [Open] trusts nothing in it.
//
// A bundle is a zip archive:
//
//	bundle.json     the format's version, the run, and the digest of each file below
//	signature.json  optional: an Ed25519 signature of bundle.json
//	program.wasm    the module
//	journal.json    a [vm.MemoryJournal]
//	blobs/HASH      each result that was too large for the journal
package bundle

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/svm/svm/internal/evidence/fromrun"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Extension ends a bundle's usual name.
const Extension = ".svmrun"

const version = 1

const (
	headerFile    = "bundle.json"
	signatureFile = "signature.json"
	programFile   = "program.wasm"
	journalFile   = "journal.json"
	blobFolder    = "blobs/"
)

// Limits on a bundle, which hold for writing as for reading.
const (
	maxArchive = 1 << 30
	maxHeader  = 1 << 20
	maxFile    = 256 << 20 // unpacked: the program or the journal
	maxBlobs   = 2 << 30   // unpacked, together
	maxFiles   = 1000
	maxEntries = 1_000_000
	maxFuel    = 50 * vm.DefaultFuel
	maxMemory  = 1 << 30
)

// header is the content of bundle.json.
type header struct {
	Version int               `json:"svm_bundle"`
	Run     fromrun.Run       `json:"run"`
	Entries int               `json:"entries"`
	Head    string            `json:"head"`
	Files   map[string]string `json:"files"` // SHA-256 by name
}

// A Seal is what to compare a journal with, to know that it is whole and is the one meant.
type Seal struct {
	Entries int    `json:"entries"`
	Head    string `json:"head"`             // the hash of the last entry
	Signer  string `json:"signer,omitempty"` // the fingerprint of the key that signed the bundle
}

// Blobs returns the blobs that a journal's effects gave. It goes by the
// results' types, so that no text from a tool or a model can name one.
func Blobs(ctx context.Context, program *ir.Program, journal vm.Journal) ([]string, error) {
	sizes, err := blobSizes(ctx, program, journal)
	return slices.Sorted(maps.Keys(sizes)), err
}

func blobSizes(ctx context.Context, program *ir.Program, journal vm.Journal) (map[string]int64, error) {
	sizes := map[string]int64{}
	for e, err := range vm.Events(ctx, program, journal) {
		if err != nil {
			return nil, err
		}
		if e.Kind != vm.EntryEnd || !slices.Contains([]string{ir.ImportRead, ir.ImportShell, ir.ImportFetch}, e.Import) {
			continue
		}
		var result struct {
			vm.Part
			Stdout, Stderr, Body vm.Part
		}
		_ = json.Unmarshal(e.Value, &result) // a failed call has no value
		for _, part := range []vm.Part{result.Part, result.Stdout, result.Stderr, result.Body} {
			if part.Blob != nil {
				sizes[part.Blob.Hash] = part.Blob.Size
			}
		}
	}
	return sizes, nil
}

// limitFor returns the most that a file of this name may unpack to.
func limitFor(name string) int64 {
	switch name {
	case headerFile, signatureFile:
		return maxHeader
	case programFile, journalFile:
		return maxFile
	}
	return maxBlobs
}

func overLimit(what string, limit int64, unit string) *ir.Error {
	return ir.Errorf(ir.ELimit, "%s is over a bundle's limit of %d %s", what, limit, unit).Hintf("check such a run where it ran, with svm verify RUN")
}
