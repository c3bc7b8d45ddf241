package meter

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/plainjson"
)

const (
	// framing is the tokens that a chat template puts around a message, call, result or tool.
	framing = 4
	// OpenAI caches prefixes of at least cacheLeast tokens, in steps of cacheStep.
	cacheLeast, cacheStep = 1024, 128
	// longestRun bounds the text tokenized at once, since the time for one unbroken word is quadratic.
	longestRun = 8 << 10
)

var o200k = sync.OnceValue(codec.NewO200kBase)

func encode(tokens []int, text string) []int {
	for text != "" {
		piece := text
		if len(piece) > longestRun {
			piece = piece[:longestRun]
			if end := strings.LastIndexByte(piece, ' '); end > 0 {
				piece = piece[:end]
			}
		}
		ids, _, _ := o200k().Encode(piece) // it fails only on a time limit, and has none
		for _, id := range ids {
			tokens = append(tokens, int(id))
		}
		text = text[len(piece):]
	}
	return tokens
}

// Count returns the o200k tokens of a text.
func Count(text string) int { return len(encode(nil, text)) }

func framed(tokens []int, texts ...string) []int {
	tokens = append(tokens, make([]int, framing)...)
	for _, text := range texts {
		tokens = encode(tokens, text)
	}
	return tokens
}

// canonical gives JSON one spelling, so that no client gains by its encoder.
func canonical(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return string(plainjson.Of(value))
}

// RequestTokens returns the size of a request.
func RequestTokens(r *chat.Request) int { return len(requestTokens(r)) }

// requestTokens leaves out the response schema. To a server that it does not
// know, such as this one, svm spells the schema out in the prompt as well.
func requestTokens(r *chat.Request) (tokens []int) {
	if r.System != "" {
		tokens = framed(tokens, r.System)
	}
	for _, tool := range r.Tools {
		tokens = framed(tokens, tool.Name, tool.Description, canonical(string(tool.Schema)))
	}
	for _, message := range r.Messages {
		tokens = append(tokens, messageTokens(message)...)
	}
	return tokens
}

func messageTokens(m chat.Message) (tokens []int) {
	for _, result := range m.Results {
		tokens = framed(tokens, result.Text)
	}
	if m.Text != "" {
		tokens = framed(tokens, m.Text)
	}
	for _, call := range m.Calls {
		tokens = framed(tokens, call.Name, canonical(call.Args))
	}
	return tokens
}

// cached returns how many of a request's tokens a provider would have kept from earlier ones.
func cached(tokens []int, earlier [][]int) int {
	longest := 0
	for _, other := range earlier {
		n := 0
		for n < min(len(tokens), len(other)) && tokens[n] == other[n] {
			n++
		}
		longest = max(longest, n)
	}
	if longest < cacheLeast {
		return 0
	}
	return longest - longest%cacheStep
}
