svm: 1
entries:
  find:
    steps:
      - id: found
        agent: Find the code word, and write it down.
        returns: string
    output: found
  copy:
    inputs: {source: string, target: string}
    steps:
      - id: original
        read: ${{ source }}
      - write: ${{ target }}
        text: ${{ original.text }}
    output: len(original.text)
  post:
    inputs: {url: string}
    steps:
      - id: before
        fetch: ${{ url }}
      - id: sent
        fetch: ${{ url }}
        method: POST
        body: ${{ before.status }}
    output: sent.status
