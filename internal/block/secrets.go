package block

import (
	"fmt"
	"path"
	"strings"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/vocab"
)

var secretForms = vocab.Pattern(strings.Join([]string{
	`-----BEGIN [A-Z ]*PRIVATE KEY`,
	`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
	`\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|AIza|npm_|hf_)[\w-]*\d[\w-]{12,}`,
	`\beyJ[\w-]{10,}\.[\w-]{10,}\.`,
	`://[^/\s:@$]+:[^/\s@$]+@`,
	`(?i:\b(?:bearer|basic) +)[\w.+/=-]*\d[\w.+/=-]{8,}`,
	`(?i:(?:password|passwd|secret|token|api[_-]?key)\\?["']?(?: *[=:] *)\\?["']?)(?:[A-Za-z+/_-]*\d[\w+/=-]{5,}|[\w+/-]{5,}\d)`,
	`svm_secret_|\[secret `,
}, "|"))

// Secret returns the first few characters of something in text that has the form
// of a key, a password or a reference to a secret, or "" if there is none.
func Secret(text string) string {
	// In JSON, the letter of an escape would join a key to the line before it.
	found := secretForms().FindString(strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ").Replace(text))
	return found[:min(len(found), 8)]
}

var absolutePath = vocab.Pattern(`(?:^|[\s"'=:<>(])((?:/(?:home|Users|root|work|srv|mnt|media|var|opt|private|data|Volumes|tmp/[\w.-]+)|\.\.)/[\w./-]+)`)

// Vet says why a block may not be kept: its plan or a case holds a secret, or its
// plan names a place outside the project, whose folder is top.
func Vet(plan []byte, cases []Case, top string) error {
	for _, text := range []string{string(plan), string(plainjson.Of(cases))} {
		if found := Secret(text); found != "" {
			return fmt.Errorf("it holds what looks like a secret, starting %q", found)
		}
	}
	cwd := top
	if len(cases) > 0 && cases[0].Cwd != "" {
		cwd = cases[0].Cwd
	}
	for _, match := range absolutePath().FindAllStringSubmatch(string(plan), -1) {
		place := path.Clean(match[1])
		if !path.IsAbs(place) {
			place = path.Join(cwd, place)
		}
		if !strings.HasPrefix(place+"/", strings.TrimSuffix(top, "/")+"/") {
			return fmt.Errorf("it names %s, which is outside the project", match[1])
		}
	}
	return nil
}
