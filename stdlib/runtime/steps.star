# Steps: how a run starts and ends, and what every kind of step shares.
#
# A failure is a thrown dict with a code and a message. A return step, and
# guidance, throw a dict with an outcome instead, which no failure policy stops.
#
# Each task carries a context:
#   path      the step's key, such as "counts[2].file"
#   step      its index in the manifest
#   caps      the lists of grants that it has been narrowed to
#   claims    for each set of overlapping steps around it, their fs grants and which of them it is
#   clocks    for each timeout around it, a list holding the milliseconds left
#   shell     a list holding the state that the last script left
#   skill     the skill that it belongs to: root, dir, argv, arguments and rules
#   shown     the sections that the step's text already holds
#   marks     what goes with each of its calls: locks and handles
#   by_model  whether a model chose what it is doing

_RUN = {"visits": {}, "requests": 0, "slots": 0}

def _main(input, entries):
    """Runs an entry. Each is a pair: the type of its inputs, and its function."""
    _RUN["task"] = input.get("task", "")
    _RUN["answers"] = input.get("answers", {})
    _RUN["cwd"] = input.get("cwd", "")
    _RUN["dir"] = input.get("skill_dir", "")
    skill = _new_skill("", input.get("arguments", []))
    set_context({"path": "", "step": -1, "caps": [], "claims": [], "clocks": [], "shell": [None], "skill": skill, "shown": {}, "marks": {}, "by_model": False})
    schema, body = entries[input.get("entry", "")]

    def start():
        inputs = _inputs(schema, input.get("inputs", {}))
        return None if input.get("check") else _plain(body(inputs))

    output, thrown = catch(start)
    result = {"outcome": "done", "output": output, "visits": _visits()}
    if thrown != None and "outcome" in thrown:
        result.update(thrown)
    elif thrown != None:
        result.update(outcome = "failed", error = thrown)
    return result

def _new_skill(root, argv):
    return {"root": root, "dir": (_RUN["dir"] + "/" + root).rstrip("/"), "argv": argv, "arguments": " ".join(argv), "rules": ""}

def _skill():
    return context()["skill"]

def _decode(text):
    return json.decode(text)

def _inputs(schema, given):
    inputs, problem = _fit(schema, given, "input")
    if problem:
        _fail("E_INPUT", problem)
    return inputs

def _entry(body, output_type):
    """Runs an entry's steps, which a return step may end early, and checks the output."""
    output, thrown = catch(body)
    if thrown != None:
        if thrown.get("outcome") != "done":
            throw(thrown)
        output = thrown["output"]
    if output_type == None:
        return output
    output, problem = _fit(output_type, _plain(output), "output")
    if problem:
        _fail("E_STEP_FAILED", problem, "correct the plan's output, or its type", "drift")
    return output

def _fail(code, message, hint = "", fault = ""):
    throw({"code": code, "message": message, "hint": hint, "fault": fault})

def _visit(step, skipped):
    visits = _RUN["visits"]
    if step not in visits:
        visits[step] = {"step": step, "entered": 0, "skipped": 0}
    visits[step]["skipped" if skipped else "entered"] += 1

def _visits():
    """Takes the steps that were entered or skipped since the last host call."""
    visits = _RUN["visits"].values()
    _RUN["visits"] = {}
    return visits

def _within(changes, body):
    """Runs body in a changed context, and returns what catch does."""
    outer = context()
    inner = dict(outer)
    inner.update(changes)
    set_context(inner)
    outcome = catch(body)
    set_context(outer)
    return outcome

def _scoped(changes, body):
    value, thrown = _within(changes, body)
    if thrown != None:
        throw(thrown)
    return value

def _step(index, name, body, when = None, caps = None):
    # This is _within written out, since every step of every run passes here.
    outer = context()
    inner = dict(outer)
    inner["path"] = outer["path"] + "." + name if outer["path"] else name
    inner["step"] = index
    inner["shown"] = {}
    set_context(inner)
    if when == None and caps == None:
        _visit(index, False)
        value, thrown = catch(body)
    else:
        value, thrown = catch(_guarded(index, body, when, caps))
    set_context(outer)
    if thrown == None:
        return value
    if "code" in thrown:
        thrown.setdefault("step", index)
    throw(_classified(thrown))

def _guarded(index, body, when, caps):
    def enter():
        if when != None and not when():
            _visit(index, True)
            return None
        _visit(index, False)
        if caps != None:
            _narrow(caps())
        return body()

    return enter

def _classified(thrown):
    """Gives the machine's own errors, which have no class, that of data in the wrong form or shape."""
    if "code" in thrown and "fault" not in thrown:
        message = thrown["message"]
        if message.startswith("no key ") or message.startswith("a value of type ") and " has no " in message:
            thrown["fault"] = "drift"
        elif message.startswith("invalid JSON at ") or message.partition(":")[0] in ("int", "float"):
            thrown["fault"] = "format"
    return thrown

def _narrow(caps):
    """Holds the current step to caps, and keeps its files apart from those of the steps that it overlaps."""
    here = context()
    here["caps"] = here["caps"] + [caps]
    for cap in [cap for cap in caps if cap.startswith("fs:") and here["claims"]]:
        path = "/".join([part for part in cap[3:].removesuffix(":ro").lower().split("/") if part not in ("", ".")] + [""])
        writes = not cap.endswith(":ro")
        for claims, branch in here["claims"]:
            for other, other_cap, other_path, other_writes in claims:
                if other != branch and (writes or other_writes) and (path.startswith(other_path) or other_path.startswith(path) or "../" in path + other_path):
                    _fail("E_STEP_FAILED", "%s and %s belong to steps that overlap" % (cap, other_cap), "give each its own paths, or take out parallel", "conflict")
            claims.append((branch, cap, path, writes))

def _request(args, idempotent):
    """Returns the payload of a host call."""
    here = context()
    call = {"key": here["path"], "step": here["step"], "args": args}
    if idempotent:
        call["idempotent"] = True
    if here["by_model"]:
        call["by_model"] = True
    if here["caps"]:
        call["caps"] = here["caps"]
    call.update(here["marks"])
    if here["clocks"]:
        call["timeout_ms"] = min([clock[0] for clock in here["clocks"]])
        if call["timeout_ms"] <= 0:
            _fail("E_LIMIT", "the step ran out of time", "raise its timeout", "timeout")
    if _RUN["visits"]:
        call["visits"] = _visits()
    return call

def _reply(reply):
    """Returns the value of a host call, and charges its time to the timeouts around it."""
    for clock in context()["clocks"]:
        clock[0] -= reply.get("ms", 0)
    if "error" in reply:
        throw(reply["error"])
    return reply.get("value")

def _plain(value):
    """Replaces each large result within value by a description of its blob."""
    kind = type(value)
    if kind == "string" or kind == "int" or kind == "NoneType":
        return value
    if kind == "opaque":
        return _plain(unwrap(value))
    if kind == "dict":
        return {key: _plain(item) for key, item in value.items()}
    if kind in ("list", "tuple", "range"):
        return [_plain(item) for item in value]
    if kind not in ("bool", "float"):
        _fail("E_STEP_FAILED", "a %s is not data" % kind, "call it, or use another value")
    return value
