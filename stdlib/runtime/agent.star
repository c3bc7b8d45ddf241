# The agent loop, and the built-in tools.
#
# A tool is a dict of name, description, schema, the import that it needs, and a
# function from its arguments to its result. It may add a preface to the prompt.

_MAX_CALLS = 100  # in one answer
_MAX_BLOCK_TURNS = 100  # that do not count towards a slot's max
_PASSING = ["network", "rate_limit"]  # faults that a model hears of only if they last
_MAX_SHOWN = 30000  # bytes of one result that a model is shown
_VALUES = {"type": "array", "items": {"type": "array", "items": {"type": "string"}}}  # the words of a script's holes

def _agent(pieces, shown, schema, verify, tools, turns, guidance):
    by_name = {tool["name"]: tool for tool in tools}
    for tool in tools:
        pieces = pieces + tool.get("preface", [])
    slot = _open_model_slot(pieces, shown, schema)
    slot["news"]["tools"] = [{key: tool[key] for key in ("name", "description", "schema", "import", "spare") if key in tool} for tool in tools]
    guide_text = "\n\n".join([text for text in (slot["news"]["rules"], _prompt(pieces, shown)) if text])
    if guidance:
        slot["news"]["guidance"] = "for a caller" if _about_the_run() else "always"

    turn, free = 0, 0
    while turn < turns + free:
        reply = host("svm:model.agent", _turn(slot))
        if reply.get("guidance"):
            throw({"outcome": "guidance", "output": guide_text})
        answer, ok = _heard(slot, reply, lambda value: _fit_move(value, schema, by_name))
        if not ok:
            continue
        results = _round(turn, lambda: _perform(answer["calls"], by_name))
        turn += 1
        if reply.get("by", "").startswith("block:"):
            free = min(free + 1, _MAX_BLOCK_TURNS)
        slot["news"]["results"] = results
        if "result" not in answer or not all([result["ok"] for result in results]):
            continue
        result, problem = _fit(schema, _with_output(answer["result"], results), "result")
        if problem:
            _reject(slot, problem, True)
        elif _verified(slot, verify, result):
            return result
    _fail("E_LIMIT", "the model gave no result in %d turns" % turns, "raise the step's max, or split the job")

def _with_output(result, results):
    """Puts what the last call gave where a result says {{output}}, which spares a turn that would only copy it."""
    if results and type(result) == "dict":
        return {key: _with_output(value, results) for key, value in result.items()}
    if results and type(result) == "string":
        return result.replace("{{output}}", results[-1].get("stdout", results[-1].get("text", "")).strip())
    return result

def _fit_move(value, schema, tools):
    """Checks all of an agent's answer, so that none of its calls runs unless each can."""
    form = 'answer with {"calls": [{"tool": NAME, "args": {…}}]}, with {"result": …}, or with both'
    if type(value) != "dict" or [key for key in value if key not in ("calls", "result")]:
        return None, form
    calls = value.get("calls") or []
    if type(calls) != "list" or not (calls or "result" in value):
        return None, form
    if len(calls) > _MAX_CALLS:
        return None, "make at most %d calls in one answer" % _MAX_CALLS
    move = {"calls": []}
    for n, call in enumerate(calls):
        if type(call) != "dict" or type(call.get("tool")) != "string":
            return None, form
        if call["tool"] not in tools:
            return None, "there is no tool %s; use one that the request lists" % _describe(call["tool"])  # only the host knows which are granted
        args, problem = _fit(tools[call["tool"]]["schema"], call.get("args") or {}, "calls[%d].args" % n)
        if problem:
            return None, problem
        if call["tool"] == "sh" and call.get("values"):
            args["values"], problem = _fit(_VALUES, call["values"], "calls[%d].values" % n)
            if problem:
                return None, problem
        move["calls"].append({"tool": call["tool"], "args": args})

    # Beside calls, a null result is how some models spell "no result yet".
    if "result" in value and not (calls and value["result"] == None):
        move["result"], problem = _fit(schema, value["result"], "result")
        if problem:
            return None, problem
    return move, ""

def _perform(calls, tools):
    results = []
    for n, call in enumerate(calls):
        path = "%s.%s[%d]" % (context()["path"], call["tool"], n)
        result, error = _within({"path": path, "by_model": True}, lambda: tools[call["tool"]]["run"](call["args"]))
        if error != None:
            result = {"ok": False, "error": {key: error.get(key, "") for key in ("code", "message", "hint")}}
        results.append(dict(result, tool = call["tool"], ok = result.get("ok", True)))
        if not results[-1]["ok"]:
            break
    return results

def _shorten(text, advice):
    if type(text) == "opaque":
        return _excerpt(text) + "\n[%s]" % advice
    if len(text) <= _MAX_SHOWN:
        return text
    head, tail = _MAX_SHOWN * 2 // 3, _MAX_SHOWN // 3
    return "%s\n[… %d bytes are left out; %s …]\n%s" % (text[:head], len(text) - head - tail, advice, text[-tail:])

def _builtin(name, description, needs, run, required, optional = {}):
    properties = {param: {"type": "string"} for param in required}
    properties.update(optional)
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return {"name": name, "description": description, "schema": schema, "import": needs, "run": run}

def _command(script, values):
    result = _script({"script": script, "values": values}, False)
    shown = {"ok": result["code"] == 0, "code": result["code"]}
    for stream in ("stdout", "stderr"):
        shown[stream] = _shorten(_part(result[stream]), "narrow the command, or save its output and read that in parts")
    if result.get("hint"):
        shown["stderr"] += "\nsvm: " + result["hint"]
    return shown

def _operator(step, name, description, schema, bind):
    """Returns an operator as a tool. bind gives its script and values from its arguments."""

    def run(args):
        _visit(step, False)
        script, values = bind(args)
        return _scoped({"step": step}, lambda: _command(script, values))

    return {"name": name, "description": description, "schema": schema, "import": "svm:sh.run", "run": run}

def _tool_sh():
    description = "Run bash, with errexit. State carries over."
    return _builtin("sh", description, "svm:sh.run", lambda args: _command(args["script"], args.get("values", [])), ["script"])

def _beside_shell(path):
    """Returns what a model's path would mean to the shell, if a cd has made that another file than it means to the run."""
    folder = (context()["shell"][0] or {}).get("folder", "")
    if not folder or path.startswith(("/", "~")):
        return None
    if path.removeprefix("./").startswith(folder.removeprefix(_RUN["cwd"] + "/") + "/"):
        return None  # it spells out the way to the shell's folder
    return folder + "/" + path

def _find(path):
    """Reads a model's file, looking first in the shell's folder. Returns its path too."""
    near = _beside_shell(path)
    if near:
        file, error = catch(lambda: _read(near))
        if error == None:
            return near, file
    return path, _read(path)

def _tool_read():
    def run(args):
        file, error = catch(lambda: _find(args["path"])[1])
        if error != None:
            # A skill names its own files as if they were in the working folder.
            own = args["path"].removeprefix("./")
            if own not in _outline()["files"]:
                throw(error)
            file = {"text": _source(own)}
        text = file["text"]
        if args["line"] != None:
            text = "".join(text.splitlines(True)[args["line"] - 1:])
        if type(text) == "opaque" or len(text) <= _MAX_SHOWN:
            return {"text": _shorten(text, "use sh to see the part that you need")}
        text = text[:text.rfind("\n", 0, _MAX_SHOWN) + 1 or _MAX_SHOWN]
        return {"text": "%s[… to go on, read again with line: %d]" % (text, (args["line"] or 1) + text.count("\n"))}

    return _builtin("read", "Read a file.", "svm:fs.read", run, ["path"], {"line": {"type": "integer", "minimum": 1}})

def _tool_write():
    def run(args):
        path, near = args["path"], _beside_shell(args["path"])
        if near:
            _fail("E_STEP_FAILED", "the shell has changed its folder, so %s could be either of two files" % path, "write %s or %s/%s" % (near, _RUN["cwd"], path))
        _write(path, [args["text"]])
        return {}

    return _builtin("write", "Write a file.", "svm:fs.write", run, ["path", "text"])

def _tool_edit():
    def run(args):
        path, file = _find(args["path"])
        text, old, new = file["text"], args["old"], args["new"]
        if "\r\n" in text and "\r" not in old + new and text.count("\n") == text.count("\r\n"):
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        times = text.count(old) if old else 0
        if times != 1:
            _fail("E_STEP_FAILED", "old occurs %d times in %s" % (times, path), "quote text that occurs exactly once")
        _write(path, [text.replace(old, new)])
        return {}

    def patiently(args):
        return _retry(lambda: run(args), 5, 0, ["conflict"])

    return _builtin("edit", "Replace the one occurrence of old.", "svm:fs.write", patiently, ["path", "old", "new"])

def _tool_fetch():
    def get(url):
        response = _http(url, "GET", {}, [], True)
        if _STATUS_FAULTS.get(response["status"]) in _PASSING:
            throw(dict(_status_error("GET", url, response), response = response))
        return response

    def run(args):
        response, error = catch(lambda: _retry(lambda: get(args["url"]), 3, 500, _PASSING))
        if error != None:
            response = error.get("response") or throw(error)
        return {"ok": response["status"] < 400, "status": response["status"], "text": _shorten(response["text"], "fetch a smaller page")}

    return _builtin("fetch", "GET a URL.", "svm:net.fetch", run, ["url"])

def _tool_ask_user():
    run = lambda args: {"text": _confirm(args["question"], [], {"type": "string"})}
    return _builtin("ask_user", "Put a question to the user, and wait for the reply.", "svm:model.confirm", run, ["question"])

def _tool_guide(spare = False):
    """It is spare where the prompt already holds all of the skill."""

    def run(args):
        return {"text": _shorten(section(args["section"]) if args["section"] else _contents(True), "ask for one of its sections")}

    tool = _builtin("guide", 'Read more of this skill; "" lists it.', "svm:pure.file", run, ["section"])
    return dict(tool, preface = _further_reading(), spare = spare)
