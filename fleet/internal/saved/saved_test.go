package saved

import (
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/vm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestJournalIsReadFromAnyEntry(t *testing.T) {
	blobs := must(blob.Open(t.Context(), t.TempDir()))
	var j Journal
	var all vm.MemoryJournal
	for seq := range 40 {
		all = append(all, vm.Entry{Seq: seq, Body: strings.Repeat("<", seq*seq*13%segmentBytes)})
		j = must(j.Extend(t.Context(), blobs, all[seq:]))
	}
	for seq := range len(all) + 1 {
		if got := must(j.Since(t.Context(), blobs, seq)); !slices.Equal(got, all[seq:]) || j.Sealed == "" {
			t.Errorf("from %d: got %d entries", seq, len(got))
		}
	}
}

func TestCallIsEitherClaimedOrWithdrawn(t *testing.T) {
	ctx := t.Context()
	blobs := must(blob.Open(ctx, t.TempDir()))
	state := State{Sitting: "s", Risky: []uint32{1, 2}}
	if !must(Claim(ctx, blobs, "s", []uint32{1})) {
		t.Error("a sitting with no successor was held back")
	}
	if got := must(state.Fence(ctx, blobs)); !slices.Equal(got, []uint32{2}) {
		t.Errorf("unstarted: %v", got)
	}
	if must(Claim(ctx, blobs, "s", []uint32{2})) {
		t.Error("a withdrawn call may still start")
	}
}
