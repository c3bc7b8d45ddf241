svm: 1
model: caller
prices:
  local/small: {input: 1, output: 5}
providers:
  local: {url: "http://127.0.0.1:9/v1", api: openai, key_env: FORMATS_KEY, max_tokens: 4096}
