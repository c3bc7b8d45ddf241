svm: 1
inputs:
  ticket: string
  url: {type: string, default: ""}
steps:
  - id: draft
    ask: Draft a reply to this ticket.
    with: ticket
    returns: {type: object, properties: {text: string, weight: number, id: integer}, required: [text, weight, id]}
  - id: agree
    confirm: Send "${{ draft.text }}"?
  - id: sent
    if: url
    fetch: ${{ url }}
    method: POST
    headers: {X-Key: '${{ env("API_TOKEN") }}'}
    body: ${{ draft.text }}
output: '{"draft": draft, "words": re.findall(r"\pL+", ticket), "sent": sent and sent.text}'
