# Effects: files, scripts, requests and tools. Each import is named in one
# function, so a module that does not reach the function lacks the import.

_ERROR_TAIL = 2000  # bytes of a command's output that its failure quotes

def _text(value):
    """Returns the text that a value stands for in a template."""
    if type(value) == "string":
        return value
    text = "" if value == None else json.encode(value)
    if type(value) == "float" and "e+" in text and abs(value) < 1e16:
        # People, and most commands, expect 1234567.5 and not 1.2345675e+06.
        whole = "%d" % int(value)
        return whole + "." + (text.partition("e")[0].replace(".", "")[len(whole):] or "0")
    return text

def _join(pieces):
    return "".join([_text(piece) for piece in pieces])

def _content(pieces):
    """Returns a template's pieces as parts, in which large results stay handles."""
    parts = []
    for piece in pieces:
        if type(piece) == "opaque":
            parts.append({"blob": unwrap(piece)})
        elif piece != "":
            parts.append({"text": _text(piece)})
    return parts

def _part(part):
    return opaque(part["blob"]) if part.get("blob") else part.get("text", "")

def _read(path):
    return {"text": _part(_reply(host("svm:fs.read", _request({"path": path}, True))))}

def _write(path, pieces, append = False):
    args = {"path": path, "content": _content(pieces), "append": append}
    _reply(host("svm:fs.write", _request(args, not append)))

def _words(value, source, no_dash, integer):
    """Returns the words that a hole of a script stands for."""
    if type(value) == "opaque":
        _fail("E_LIMIT", "%s is too large for a command line" % source, "pass it as stdin, or write it to a file")
    items = value if type(value) in ("list", "tuple", "range") else [value]
    words = [_text(item) for item in items if item != None]
    if integer and not (len(words) == 1 and _is_decimal(words[0])):
        _fail("E_STEP_FAILED", "%s stands in shell arithmetic, so it must be an integer, not %s" % (source, _describe(value)), "", "format")
    for word in words:
        if no_dash and word.startswith("-"):
            _fail(
                "E_STEP_FAILED",
                "%s is %s, which a command would take for an option" % (source, _describe(word)),
                "start a path with ./; if options are meant, give the value's type format: flags",
                "format",
            )
        if "\0" in word:
            _fail("E_STEP_FAILED", "%s holds a NUL byte, which no command line can carry" % source, "pass it as stdin", "format")
    return words

def _is_decimal(word):
    digits = word.removeprefix("-")
    return digits.isdigit() and (digits == "0" or not digits.startswith("0"))

def _script(args, idempotent):
    """Runs a script from the state that the last one left, whatever its exit code."""
    state = context()["shell"]
    if state[0] != None:
        args["state"] = state[0]
    result = _reply(host("svm:sh.run", _request(args, idempotent))) or {"stdout": {}, "stderr": {}, "code": 0}
    state[0] = result.get("state", state[0])
    return result

def _run(script, values, ok = [], any_ok = False, stdin = [], background = False, idempotent = False):
    args = {"script": script}
    for name, value in [("values", values), ("stdin", _content(stdin)), ("ok", ok), ("any_ok", any_ok), ("background", background)]:
        if value:
            args[name] = value
    result = _script(args, idempotent)
    code, stdout, stderr = result["code"], _part(result["stdout"]), _part(result["stderr"])
    if code != 0 and not any_ok and code not in ok:
        said = _tail(stderr) or _tail(stdout)
        hint = result.get("hint") or _failure_hint(values)
        _fail("E_STEP_FAILED", "the command exited with %d%s" % (code, ": " + said if said else ""), hint, result.get("fault", ""))
    if result.get("hint") and type(stderr) == "string":
        stderr += "\nsvm: " + result["hint"]  # so that a refusal is not taken for an answer
    return {"stdout": stdout, "stderr": stderr, "code": code}

def _failure_hint(values):
    if [words for words in values if len(words) == 1 and words[0].endswith("\n") and words[0].count("\n") == 1]:
        return "a value in it ends with a line end, as stdout does; .strip() removes that"
    if [] in values and not _skill()["argv"]:
        return "a value in it was empty; if the skill takes arguments, give them after --"
    return "svm trace shows all that it printed; a plan can accept an exit code with ok"

def _tail(text):
    if type(text) == "opaque":
        text = unwrap(text)["tail"]
    text = text.strip()
    return text if len(text) <= _ERROR_TAIL else "…" + text[-_ERROR_TAIL:]

def _url(literals, values):
    """Joins a URL. Up to its path a value stands as it is; after that it is percent-encoded, but for slashes in the path."""
    url = literals[0]
    for value, literal in zip(values, literals[1:]):
        text = _text(value)
        if "?" in url or "#" in url:
            text = _percent(text, "-._~")
        elif "/" in url.partition("://")[2]:
            if ".." in text.split("/"):
                _fail("E_STEP_FAILED", "%s would leave its place in the URL" % _describe(text), "", "format")
            text = _percent(text, "-._~/@:")
        url += text + literal
    return url

def _percent(text, safe):
    return "".join([c if c.isalnum() or c in safe else "%" + _hex(c) for c in text.elems()])

def _hex(byte):
    # ord has no answer for a lone byte of UTF-8, which repr writes as "\xNN".
    return repr(byte)[3:5].upper() if byte > "\x7f" else ("0%X" % ord(byte))[-2:]

def _http(url, method, headers, body, idempotent):
    args = {"url": url, "method": method, "headers": headers, "body": _content(body)}
    result = _reply(host("svm:net.fetch", _request(args, idempotent))) or {"status": 0, "body": {}}
    return {"status": result["status"], "text": _part(result["body"]), "headers": result.get("headers") or {}}

def _fetch(url, method, headers, body, ok, any_ok, idempotent):
    response = _http(url, method, headers, body, idempotent)
    status = response["status"]
    if status < 400 or any_ok or status in ok:
        return response
    throw(_status_error(method, url, response))

_STATUS_FAULTS = {401: "permission", 403: "permission", 408: "timeout", 409: "conflict", 410: "drift", 412: "conflict", 429: "rate_limit", 502: "network", 503: "network", 504: "network"}

def _status_error(method, url, response):
    status, after = response["status"], response["headers"].get("retry-after", "")
    return {
        "code": "E_STEP_FAILED",
        "message": ("%s %s gave status %d: %s" % (method, url, status, _tail(response["text"]))).removesuffix(": "),
        "hint": "if this is no failure, list the status under ok",
        "fault": _STATUS_FAULTS.get(status, ""),
        "retry_after_ms": int(after) * 1000 if after.isdigit() and len(after) < 9 else 0,
    }

def _tool(server, tool, args, idempotent):
    return _reply(host("svm:mcp.call", _request({"server": server, "tool": tool, "args": _plain(args)}, idempotent)))

def env(name):
    return _reply(host("svm:env.get", _request({"name": name}, True)))
