package edge

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/svm/svm/ir"
)

// The parts of WebAssembly's binary format that are needed here.
const (
	headerSize    = 8
	globalSection = 6
	exportSection = 7
	globalKind    = 3
)

// exportGlobals returns a module that also exports its globals, as global0,
// global1 and so on. The host can then put an instance back as it began, which
// takes a small part of the time that a new one does.
func exportGlobals(module []byte) ([]byte, error) {
	var globals uint64
	for at := headerSize; at < len(module); {
		size, n := binary.Uvarint(module[at+1:])
		if n <= 0 || size > uint64(len(module)-at-1-n) {
			break
		}
		end := at + 1 + n + int(size)
		section := module[at+1+n : end]
		count, n := binary.Uvarint(section)
		if module[at] == globalSection {
			globals = count
		} else if module[at] == exportSection && n > 0 {
			exports := append(binary.AppendUvarint(nil, count+globals), section[n:]...)
			for i := range globals {
				name := "global" + strconv.FormatUint(i, 10)
				exports = append(append(exports, byte(len(name))), name...)
				exports = binary.AppendUvarint(append(exports, globalKind), i)
			}
			return slices.Concat(module[:at+1], binary.AppendUvarint(nil, uint64(len(exports))), exports, module[end:]), nil
		}
		at = end
	}
	return nil, ir.Errorf(ir.EModule, "the module has no exports").Hintf("build it again from its skill")
}
