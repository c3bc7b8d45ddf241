package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestRedactionHoldsAcrossWrites(t *testing.T) {
	const value = `p4ss/w0rd+"with more" than fits on one wrapped line of base64 output`
	vault := New(map[string]string{"A": value, "B": "zq", "EMPTY": ""}, "salt")
	wrapped := base64.StdEncoding.EncodeToString([]byte("me:x" + value))
	forms := []string{value, url.QueryEscape(value), EscapeJSON(value), hex.EncodeToString([]byte(value)), wrapped[:40] + "\r\n" + wrapped[40:], "zq"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		form := forms[random.IntN(len(forms))]
		text := strings.Repeat(".", random.IntN(900)) + form + value[:random.IntN(9)]
		var out strings.Builder
		w := vault.Writer(&out)
		for rest := text; rest != ""; {
			n := min(len(rest), 1+random.IntN(40))
			fmt.Fprint(w, rest[:n])
			rest = rest[n:]
		}
		w.Flush()
		if got := out.String(); got != vault.Redact(text) || !strings.Contains(got, "[secret ") || strings.Contains(got, form[len(form)/2:]) {
			t.Fatalf("%q gave %q", text, got)
		}
		if back := vault.Expand(vault.Conceal(text), nil); back != strings.ReplaceAll(text, "\r\n", "") {
			t.Fatalf("%q came back as %q", text, back)
		}
	}
}
