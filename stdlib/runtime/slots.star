# Slots: what a model or a person is asked, and how an answer is judged.

_MAX_REJECTIONS = 4  # answers that one slot may get wrong; a caller's slips of type are free

def _prompt(pieces, shown):
    """Joins a slot's text and its values, the stable parts first."""
    paragraphs = ["".join([_excerpt(piece()[1] if type(piece) == "function" else piece) for piece in pieces]).strip()]
    for name, value in shown:
        paragraphs.append(_labelled(name, value))
    return "\n\n".join([paragraph for paragraph in paragraphs if paragraph])

def _hole(name, value):
    """Marks a piece of a slot's text as a value. No data is a function, so none is mistaken for the mark."""
    return lambda: (name, value)

def _spans(prompt, pieces, shown):
    """Says where in the prompt each of its values stands, so that the journal need not hold them twice."""
    spans = []
    for name, value in [piece() for piece in pieces if type(piece) == "function"] + shown:
        text = _as_shown(value).strip()
        start = prompt.rfind(text)
        if start < 0:
            text = _excerpt(value).strip()  # a hole shows None and a command's result otherwise
            start = prompt.rfind(text)
        spans.append({"name": name, "start": start, "end": start + len(text)})
    return spans

def _about_the_run():
    given = [("task", _RUN["task"]), ("arguments", _skill()["arguments"])]
    return [(name, value) for name, value in given if value]

def _as_shown(value):
    if type(value) == "dict" and value.keys() == ["stdout", "stderr", "code"]:
        outputs = [_excerpt(value[stream]).rstrip("\n") for stream in ("stdout", "stderr")]
        value = "\n".join([text for text in outputs + ["(exit code %s)" % value["code"] if value["code"] else ""] if text])
    return "null" if value == None else _excerpt(value).rstrip("\n")

def _labelled(name, value):
    """Shows a value between tags that it cannot close."""
    text = _as_shown(value)
    tag = name if name[:1].isalpha() and name.replace("_", "").replace(".", "").isalnum() else "value"
    label = "" if tag == name else " of=" + json.encode(name)
    while "</" + tag in text:
        tag += "_"
    gap = "\n" if "\n" in text else ""
    return "<%s%s>%s%s%s</%s>" % (tag, label, gap, text, gap, tag)

def _excerpt(value):
    if type(value) != "opaque":
        return _text(_plain(value))
    blob = unwrap(value)
    return "%s\n[… the middle of %d bytes is left out …]\n%s" % (blob["head"], blob["size"], blob["tail"])

def _new_request():
    _RUN["requests"] += 1
    return "r%d" % _RUN["requests"]

def _open_slot(prompt, schema):
    """Returns a slot. Its news is what the host has not yet been told of it."""
    _RUN["slots"] += 1
    news = {"rules": _skill()["rules"], "prompt": prompt, "schema": schema}
    return {"id": _RUN["slots"], "request": None, "news": news, "rejections": 0}

def _open_model_slot(pieces, shown, schema):
    shown = _about_the_run() + shown
    prompt = _prompt(pieces, shown)
    slot = _open_slot(prompt, schema)
    spans = _spans(prompt, pieces, shown)
    if spans:
        slot["news"]["values"] = spans
    return slot

def _turn(slot):
    """Returns the payload of the slot's next request."""
    slot["request"] = slot["request"] or _new_request()
    args = dict(slot["news"], slot = slot["id"], request = slot["request"])
    slot["news"] = {}
    return _request(args, True)

def _heard(slot, reply, fit):
    """Returns the answer in a reply and True, or rejects it and returns False."""
    value = _reply(reply)
    problem = reply.get("problem")
    if not problem:
        value, problem = fit(value)
    if problem:
        # The request stands, under the same id.
        slot["news"]["invalid"] = True
        _reject(slot, problem, reply.get("by") not in ("caller", "person"))
        return None, False
    slot["request"] = None
    return value, True

def _reject(slot, why, counts):
    slot["news"]["rejected"] = why
    slot["rejections"] += 1 if counts else 0
    if slot["rejections"] >= _MAX_REJECTIONS:
        _fail("E_SLOT_INVALID", "no answer was accepted in %d tries; the last: %s" % (_MAX_REJECTIONS, why), "try a stronger model, or loosen the type or the checks", "format")

def _verified(slot, verify, answer):
    if verify == None:
        return True
    _, error = _attempt(slot["rejections"], lambda: verify(answer))
    if error != None:
        _reject(slot, "a check of it failed: " + error["message"], True)
    return error == None

def _ask(pieces, shown, schema, verify, parts = 0):
    """Asks until an answer is accepted. A request of several parts gives None if the model would rather have them singly."""
    slot = _open_model_slot(pieces, shown, schema)
    if parts:
        slot["news"]["parts"] = parts
    while True:
        reply = host("svm:model.ask", _turn(slot))
        if reply.get("split"):
            return None
        answer, ok = _heard(slot, reply, lambda value: _fit(schema, value, "the answer"))
        if parts and slot["rejections"] > 1:
            return None
        if ok and _verified(slot, verify, answer):
            return answer

def _confirm(question, shown, schema):
    slot = _open_slot(_prompt([question], shown), schema)
    slot["news"]["rules"] = ""
    while True:
        answer, ok = _heard(slot, host("svm:model.confirm", _turn(slot)), lambda value: _fit(schema or {}, value, "the answer"))
        if ok:
            return answer
