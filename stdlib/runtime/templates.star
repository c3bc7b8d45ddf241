# Operators that fill a text, and values that a plan puts into other formats.

def _text_operator(step, name, description, schema, needs, fill):
    """Returns a text as a tool. fill writes or returns it, given the arguments."""

    def run(args):
        _visit(step, False)
        return _scoped({"step": step}, lambda: fill(args))

    return {"name": name, "description": description, "schema": schema, "import": needs, "run": run}

def _agent_beside(pieces, shown, schema, verify, tools, turns, guidance):
    """Is _agent without the operators whose text the prompt lacks, which would cost tokens and save none."""
    prompt = _prompt(pieces, shown)
    return _agent(pieces, shown, schema, verify, [tool for tool in tools if tool.get("beside", "") in prompt], turns, guidance)

def _data(value):
    """Returns a value as JSON that is also YAML, which bars some characters and takes others for line ends."""
    text = json.encode(value)
    for code in list(range(0x7f, 0xa0)) + [0x2028, 0x2029, 0xfeff, 0xfffe, 0xffff]:
        escape = "\\u%04x" % code
        text = text.replace(json.decode('"%s"' % escape), escape)
    return text

def _parts(over, names):
    """Returns the items of an each that names their parts. Those of a dict are its keys and values."""
    items = over.items() if type(over) == "dict" else over
    for item in items:
        if type(item) not in ("list", "tuple") or len(item) != len(names):
            _fail("E_STEP_FAILED", "the item %s does not have the parts %s" % (_describe(item), ", ".join(names)), "give as one name, or each a dict or a list of lists", "format")
    return items

def printed(result):
    """Returns all that a script printed, without the line ends that close it."""
    return (_excerpt(result["stdout"]) + _excerpt(result["stderr"])).rstrip("\r\n")
