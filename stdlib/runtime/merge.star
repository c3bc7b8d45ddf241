# Several asks in one request.
#
# A question is a step's index, its id, and a function that gives its text, its
# values and its type. Questions are put singly if one has an answer given in
# advance, or if the model cannot manage them together.

_BATCH_ITEMS = 25
_BATCH_BYTES = 40000

def _worded(question):
    index, name, wording = question
    pieces, shown, schema = _step(index, name, wording)
    return {"index": index, "name": name, "text": _prompt(pieces, []), "shown": shown, "schema": schema}

def _put(q, pieces, shown, schema, parts):
    """Makes a request as q's step, which has been entered already."""
    path = context()["path"]
    changes = {"path": path + "." + q["name"] if path else q["name"], "step": q["index"]}
    answer, error = _within(changes, lambda: _ask(pieces, shown, schema, None, parts))
    if error != None:
        throw(dict(error, step = q["index"]))
    return answer

def _singly(q):
    return _put(q, [_hole("question", q["text"])], q["shown"], q["schema"], 0)

def _preset(questions):
    return any([name.rpartition("/")[2] == q["name"] for q in questions for name in _RUN["answers"]])

def _ask_together(questions):
    questions = [_worded(question) for question in questions]
    answers = None
    if not _preset(questions):
        pieces = ["Answer each part, under its name."] + ["\n\n## %s\n%s" % (q["name"], q["text"]) for q in questions]
        shown = {name: value for q in questions for name, value in q["shown"]}.items()
        properties = {q["name"]: q["schema"] for q in questions}
        schema = {"type": "object", "properties": properties, "required": properties.keys(), "additionalProperties": False}
        answers = _put(questions[0], pieces, shown, schema, len(questions))
    return [_singly(q) if answers == None else answers[q["name"]] for q in questions]

def _each_batched(items, begin):
    def prepare(item):
        question, rest = begin(item)
        q = _worded(question)
        return dict(q, rest = rest, values = [_labelled(name, value) for name, value in q["shown"]])

    results, batch, size = [], [], 0
    for n, item in enumerate(_items(items)):
        q = _round(n, lambda: prepare(item))
        length = len(q["text"]) + sum([len(value) for value in q["values"]])
        if len(batch) == _BATCH_ITEMS or batch and size + length > _BATCH_BYTES:
            results.extend(_answer_batch(batch, len(results)))
            batch, size = [], 0
        batch.append(q)
        size += length
    return results + _answer_batch(batch, len(results))

def _answer_batch(batch, first):
    answers = None
    if len(batch) > 1 and not _preset(batch[:1]):
        # What all the items share is said once.
        parts = [[q["text"]] + q["values"] for q in batch]
        shared = [all([part[i] == text for part in parts]) for i, text in enumerate(parts[0])]
        pieces = [text + "\n\n" for text, same in zip(parts[0], shared) if same]
        pieces.append("Answer for each of these %d items by itself, as a list in their order." % len(batch))
        for n, part in enumerate(parts):
            pieces.append("\n\n## Item %d\n%s" % (n + 1, "\n".join([text for text, same in zip(part, shared) if not same])))
        schema = {"type": "array", "items": batch[0]["schema"], "minItems": len(batch), "maxItems": len(batch)}
        answers = _round(first, lambda: _put(batch[0], pieces, [], schema, len(batch)))
    return [_round(first + n, lambda: q["rest"](_singly(q) if answers == None else answers[n])) for n, q in enumerate(batch)]
