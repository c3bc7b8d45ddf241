package plainjson

import "testing"

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`{"a": [1, null], "b": "<"}`, `{"b":"\u003c","a":[1.0,null]}`}: true,
		{"1e2", "100"}:                           true,
		{"9007199254740993", "9007199254740992"}: false,
		{"1e999", "2e999"}:                       false,
		{"0.0", `""`}:                            false,
		{"null", "[]"}:                           false,
		{"{}", "[]"}:                             false,
		{"", ""}:                                 false,
	} {
		if Equal([]byte(pair[0]), []byte(pair[1])) != want || Equal([]byte(pair[1]), []byte(pair[0])) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}
