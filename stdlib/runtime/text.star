# Functions on text that expressions can call.

def flags(value):
    """Changes nothing at run time: it tells the checker that value may hold options."""
    return value

def slug(text):
    return "-".join("".join([c if c.isalnum() or c > "\x7f" else " " for c in (text or "").lower().elems()]).split())

def words(text):
    """Splits text as a shell would, minding quotes and backslashes and expanding nothing."""
    found, word, quote, escaped = [], None, "", False
    for c in (text or "").elems():
        if escaped:
            word.append("" if c == "\n" else "\\" + c if quote and c not in '"\\$`' else c)
            escaped = False
        elif c == quote:
            quote = ""
        elif c.isspace() and not quote:
            if word != None:
                found.append("".join(word))
            word = None
        else:
            word = word or []
            if c == "\\" and quote != "'":
                escaped = True
            elif c in "\"'" and not quote:
                quote = c
            else:
                word.append(c)
    if quote:
        _fail("E_STEP_FAILED", "%s has a %s that is never closed" % (_describe(text), quote), "", "format")
    return found if word == None else found + ["".join(word)]

re = None  # the namespace of the _re_ functions

def _matches(pattern, text, most):
    """Returns, for each match, the start and end of it and of each of its groups; -1 if a group took no part."""
    if type(pattern) != "string" or type(text) != "string":
        _fail("E_STEP_FAILED", "re needs a pattern and a text, not %s and %s" % (type(pattern), type(text)))
    reply = host("svm:pure.regexp", {"pattern": pattern, "text": text, "max": most})
    if "error" in reply:
        throw(reply["error"])
    return reply["value"]

def _groups(text, match):
    return [text[match[n]:match[n + 1]] if match[n] >= 0 else None for n in range(0, len(match), 2)]

def _re_search(pattern, text):
    matches = _matches(pattern, text, 1)
    return _groups(text, matches[0]) if matches else None

def _re_findall(pattern, text):
    """As in Python: the matches, or their one group, or a list of their groups."""
    found = [[group or "" for group in _groups(text, match)] for match in _matches(pattern, text, -1)]
    return [groups[-1] if len(groups) <= 2 else groups[1:] for groups in found]

def _re_split(pattern, text):
    pieces, at = [], 0
    for match in _matches(pattern, text, -1):
        pieces.append(text[at:match[0]])
        at = match[1]
    return pieces + [text[at:]]

def _re_sub(pattern, replacement, text):
    r"""In the replacement, \1 to \9 stand for groups and \\ for a backslash."""
    pieces, at = [], 0
    for match in _matches(pattern, text, -1):
        pieces.append(text[at:match[0]])
        pieces.append(_replacement(replacement, _groups(text, match)))
        at = match[1]
    return "".join(pieces) + text[at:]

def _replacement(template, groups):
    stretches = []
    for stretch in template.split("\\\\"):
        pieces = stretch.split("\\")
        for n in range(1, len(pieces)):
            piece = pieces[n]
            if not piece[:1].isdigit():
                pieces[n] = "\\" + piece
            elif int(piece[0]) < len(groups):
                pieces[n] = (groups[int(piece[0])] or "") + piece[1:]
            else:
                _fail("E_STEP_FAILED", "re.sub: the pattern has no group %s" % piece[0])
        stretches.append("".join(pieces))
    return "\\".join(stretches)
