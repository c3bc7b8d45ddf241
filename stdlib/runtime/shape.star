# What a learned block knows of data: its shape, its gist, its cells, and the
# usual ways to write a date, an hour or a number.

_SAMPLE_BYTES = 16000  # of a text, from which its shape is told
_SAMPLE_ROWS = 40
_SAMPLE_COLUMNS = 12
_ROWS_FOR_WIDTH = 20
_NUMBER = r"^[-+]?\d[\d,]*(\.\d+)?$"
_MONTH_NAMES = "january february march april may june july august september october november december"
_NUMBER_NAMES = "zero one two three four five six seven eight nine ten eleven twelve"

def shape(text):
    """Returns facts about the layout of a text, or of its start. The first is its kind."""
    text = text[:_SAMPLE_BYTES].removeprefix("\ufeff").strip()
    if text in ("", "null", "true", "false"):
        return [text or "empty"]
    if _matches(_NUMBER, text, 1):
        return ["number" if text.strip("-+0.,") else "zero"]
    if _matches(r'^(\{\s*["}]|\[\s*([\[\]{"]|-?[\d.]+\s*[,\]]\s*([-\d]|$)))', text, 1):
        return ["json"] + _json_facts(text)
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and _matches(r'^"?[A-Za-z_][\w ()%./-]*"?([,;\t]"?[A-Za-z_][\w ()%./-]*"?)+$', lines[0], 1):
        return ["table", "header " + lines[0]]

    # The last line of a file's start may be cut short.
    rows = cells("\n".join(lines[:min(_SAMPLE_ROWS, len(lines) - 1 if len(lines) > 2 else 2)]))
    facts = ["lines"]
    for n in range(min([_SAMPLE_COLUMNS] + [len(row) for row in rows]) if rows else 0):
        classes = {_cell_class(row[n]): True for row in rows}.keys()
        if len(classes) == 1 and classes[0] != "text":
            facts.append("column %d %s" % (n + 1, classes[0]))

        # A code, such as a status, is told from an amount by its steady width.
        widths = {len(row[n]): True for row in rows}.keys()
        if classes == ["number"] and len(widths) == 1 and len(rows) >= _ROWS_FOR_WIDTH:
            facts.append("column %d width %d" % (n + 1, widths[0]))
    return facts

def shaped(text, shapes):
    """Says whether all the facts of one of the shapes hold of text."""
    facts = shape(text)
    return any([all([fact in facts for fact in wanted]) for wanted in shapes])

def _json_facts(text):
    """Names the type at each path. It reads tokens, so JSON Lines and a text that is cut short will do."""
    facts, outer, path = {}, [], ""
    for token in _re_findall(r'"(?:[^"\\]|\\.)*"(?:\s*:)?|[\[\]{}]|[-\w.+]+', text)[:-1]:
        if token in ("]", "}"):
            path = outer.pop() if outer else ""
        elif token[-1] == ":":
            path = (outer[-1] if outer else "") + "." + token[1:token.rfind('"')]
        elif token != "null":
            kind = {"[": "array", "{": "object", '"': "string", "t": "boolean", "f": "boolean"}.get(token[0], "number")
            facts["%s %s" % (path or ".", kind)] = True
            if token in ("[", "{"):
                outer.append(path)
                path += "[]" if token == "[" else ""
    return sorted(facts.keys())

def _cell_class(cell):
    if not cell.strip("0123456789.-") and cell.count(".") < 2 and cell.removeprefix("-")[:1].isdigit() and cell[-1].isdigit():
        return "date" if "-" in cell[1:] else "number"
    return "path" if cell.startswith("/") else "text"

def cells(text):
    """Splits each line that is not blank at spaces, commas, bars and brackets."""
    rows = ["".join([" " if c in ',;|=()[]"' else c for c in line.elems()]).split() for line in text.splitlines()]
    return [[cell.removesuffix(":") for cell in row] for row in rows if row]

def top(rows, column, sign):
    """Returns the one row whose number in a column is greatest, or least if sign is -1. A tie gives none."""
    rows = [row for row in rows if -len(row) <= column and column < len(row) and _cell_class(row[column]) == "number"]
    numbers = [sign * float(row[column]) for row in rows]
    return rows[numbers.index(max(numbers))] if rows and numbers.count(max(numbers)) == 1 else []

def gist(text, values):
    """Returns a text's distinct lines, with the values as {a}, {b}… and other numbers but zero as #."""
    marks = ["{%s}" % chr(ord("a") + n) for n in range(len(values))]
    for n in sorted(range(len(values)), key = lambda n: -len(values[n])):
        text = text.replace(values[n], marks[n]) if len(values[n]) > 2 else text
    text = _re_sub(r"\b\d+\.\d+\w*|\w*[1-9]\w*", "#", text)
    return sorted({" ".join(line.split()): True for line in text.splitlines() if line.strip()}.keys())

def as_number(text):
    """Returns a whole number in digits, or "" if text is not one."""
    names = _NUMBER_NAMES.split()
    return str(names.index(text.lower())) if text.lower() in names else str(int(text)) if text.isdigit() and len(text) < 16 else ""

def as_hour(text):
    """Returns the hour of a time on the hour, such as 3pm or 09:00, from 0 to 23, or ""."""
    found = _re_search(r"^(\d\d?)(:00)? ?(am|pm)?$", text.lower())
    if not found or not (found[2] or found[3]) or int(found[1]) > (12 if found[3] else 23):
        return ""
    return str(int(found[1]) % 12 + (12 if found[3] == "pm" else 0) if found[3] else int(found[1]))

def as_date(text):
    """Returns a date with its month in words as YYYY-MM-DD, YYYY-MM or MM, or "". One in those forms stays."""
    if _matches(r"^\d{4}-\d\d(-\d\d)?$", text, 1):
        return text
    found = _re_search(r"^(?:(\d\d?)(?:st|nd|rd|th)? )?([a-z]{3,9})(?: (\d\d?)(?:st|nd|rd|th)?,?)?(?: (\d{4}))?$", text.lower())
    months = [n + 1 for n, name in enumerate(_MONTH_NAMES.split()) if found and found[2] in (name, name[:3])]
    if not months or found[1] and found[3] or (found[1] or found[3]) and not found[4]:
        return ""
    day = found[1] or found[3]
    return (found[4] + "-" if found[4] else "") + "%02d" % months[0] + ("-%02d" % int(day) if day else "")
