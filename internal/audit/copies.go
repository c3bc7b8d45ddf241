package audit

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/svm/svm/internal/audit/internal/uses"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/transcript"
)

// originals tells uses from the copies that resuming or forking makes. Of those
// that began with the same record, one that another repeats and takes further
// is a copy; two that went different ways are both kept.
type originals map[[sha256.Size]byte][]original

type original struct {
	at    evidence.Receipt
	calls []uint32 // a checksum of each
}

// originOf identifies the record that began a use, in whichever file it stands.
func originOf(source *transcript.Source, u *uses.Use) [sha256.Size]byte {
	origin := fmt.Sprint(u.Node, " ", u.Time.UnixNano())
	switch {
	case u.Node == "":
		origin = fmt.Sprint(u.At)
	case source.Agent == transcript.Codex && len(u.Node) > 20: // a fork has new times, but such an id is random
		origin = u.Node
	}
	return sha256.Sum256(fmt.Appendf(nil, "%s %q %q %q", source.Agent, u.Path, u.Turns[0].Prompt, origin))
}

func (o originals) add(source *transcript.Source, u *uses.Use) {
	key, use := originOf(source, u), original{at: u.At}
	for _, call := range u.Calls {
		use.calls = append(use.calls, crc32.ChecksumIEEE([]byte(call.ID+call.Target)))
	}
	extends := func(long, short original) bool {
		return len(long.calls) >= len(short.calls) && slices.Equal(long.calls[:len(short.calls)], short.calls)
	}
	if !slices.ContainsFunc(o[key], func(known original) bool { return extends(known, use) }) {
		o[key] = append(slices.DeleteFunc(o[key], func(known original) bool { return extends(use, known) }), use)
	}
}

// isCopy reports whether another use stands for this one.
func (a *auditor) isCopy(source *transcript.Source, u *uses.Use) bool {
	if source.Agent == transcript.Cursor && a.byID[source.Agent+u.Conversation].source != source {
		return true // the editor keeps a chat both in a file and in its database
	}
	return !slices.ContainsFunc(a.originals[originOf(source, u)], func(known original) bool { return known.at == u.At })
}
