package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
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

// No division of a stream lets a secret through.
func FuzzRedact(f *testing.F) {
	f.Add("hunter2", "me:hunter2 aHVudGVyMg== 68756e\n74657232", uint8(3))
	f.Add("a b/c\"d", "a+b%2Fc%22d", uint8(0))
	f.Fuzz(func(t *testing.T, value, text string, piece uint8) {
		vault := New(map[string]string{"A": value}, "salt")
		text += value
		var out strings.Builder
		w := vault.Writer(&out)
		for part := range slices.Chunk([]byte(text), int(piece)+1) {
			_, _ = w.Write(part)
		}
		if w.Flush(); out.String() != vault.Redact(text) {
			t.Fatalf("in pieces %q, and whole %q", &out, vault.Redact(text))
		}
		for between := range strings.SplitSeq(vault.replace(text, func(*form) string { return "\x00" }), "\x00") {
			if value != "" && strings.Contains(between, value) {
				t.Fatalf("%q is left in %q", value, between)
			}
		}
	})
}

func BenchmarkGrowth(b *testing.B) {
	vault := New(map[string]string{"A": "tok-9f3A/x+7Zq"}, "salt")
	for shape, piece := range map[string]string{"prose": "some words. ", "near misses": "tok-9f3A/x+7", "secrets": "tok-9f3A/x+7Zq"} {
		for _, scale := range []int{1, 10} {
			text := strings.Repeat(piece, 10_000*scale)
			b.Run(fmt.Sprintf("%s/%dx", shape, scale), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					vault.Redact(text)
				}
			})
		}
	}
}
