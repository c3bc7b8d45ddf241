package otlp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestSend(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/v1/traces", http.StatusTemporaryRedirect)
		case r.URL.Path == "/partial":
			fmt.Fprint(w, `{"partialSuccess":{"rejectedSpans":"2"}}`)
		case r.URL.Path != "/v1/traces" || r.Header.Get("Authorization") != "Bearer a=b":
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	const key = "x=y, Authorization=Bearer%20a=b"
	for _, c := range [][3]string{{"", key, "<nil>"}, {"", "", "401"}, {"/moved", key, "307"}, {"/partial", key, "rejectedSpans"}, {"", "oops", "NAME=VALUE"}} {
		err := Send(t.Context(), server.URL+c[0], c[1], []byte("{}"))
		if got := fmt.Sprintf("%v %#v", err, err); !strings.Contains(got, c[2]) {
			t.Errorf("%q gave %s", c, got)
		}
	}
}
