# Whether a request is one of some known wordings, said another way.
#
# A text is cut into tokens, and those that are not values come to a skeleton: its
# words of substance in order, each with the preposition that governs it.

_MAX_TOKENS = 120  # a longer text fits only a wording that it equals
_MAX_VALUE_TOKENS = 5  # of a value without quotes
_MAX_READINGS = 400  # partial ones, after which a text counts as ambiguous
_LONGEST_PHRASE = 6
_SHARED_START = 5  # letters that make two words akin, such as commit and committer
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "dont": "do not", "let's": "let us", "i'd": "i would", "i'm": "i"}
_PAUSE = ","

def fits(text, wordings, patterns):
    """Returns the values of a wording's {holes} if text asks for the same thing, and otherwise None."""
    tokens = _tokens(text or "")
    if len(tokens) > _MAX_TOKENS:
        return {} if text.strip() in [wording.strip() for wording in wordings] else None
    forms, known = {}, []
    for wording in wordings:
        marked = [dict(token, hole = _has_hole(token["text"], patterns)) for token in _tokens(wording)]
        forms.update({token["text"]: True for token in marked if token["hole"]})
        known.append(_skeleton(marked))
    readings = [(_skeleton(marked), values) for marked, values in _readings(tokens, forms, patterns, _vocabulary(known))]
    found = [values for skeleton, values in readings if skeleton in known]
    found = found or [values for skeleton, values in readings if _same_request(skeleton, known)]
    return found[0] if found and all([values == found[0] for values in found]) else None

def near(text, wordings):
    """Says whether text has enough in common with the wordings to be worth a question to a model."""
    tokens, known = _tokens(text or ""), [_tokens(wording) for wording in wordings]
    if len(tokens) > 2 * max([0] + [len(wording) for wording in known]) + 8:
        return False
    start = lambda word: word.removesuffix("-s").removesuffix("-")[:_SHARED_START]
    starts = [start(word) for word in _vocabulary([_skeleton(wording) for wording in known])]
    return any([start(word) in starts for word, _ in _skeleton(tokens) if word not in (_QUERY, _WISH)])

def _has_hole(text, patterns):
    return "{" in text and any(["{%s}" % name in text for name in patterns])

def _tokens(text):
    """Cuts text at spaces. A quotation is one token, and so is the punctuation that ends a clause."""
    tokens, rest = [], text.replace("\n", " %s " % _PAUSE).strip()
    while rest and len(tokens) <= _MAX_TOKENS:
        quoted, after = _quotation(rest)
        if quoted != None:
            tokens.append({"text": quoted, "quoted": True})
            rest = after.strip()
            continue
        word, rest = (rest.split(None, 1) + [""])[:2]
        # A colon that ends the text may belong to a value.
        pause = word[-1] in (".,;?!:" if rest else ".,;?!") and not word.endswith("..")
        word = word[:-1] if pause else word
        if word and word not in ("-", "—", "–"):
            tokens.extend([{"text": part, "quoted": False} for part in _uncontracted(word)])
        if pause or word in ("-", "—", "–"):
            tokens.append({"text": _PAUSE, "quoted": False})
    return tokens

def _quotation(text):
    """Returns the quotation that text starts with, or None, and what follows it."""
    for opening, closing in _QUOTES.items():
        end = text.find(closing, len(opening)) if text.startswith(opening) else -1
        after = text[end + len(closing):]
        if end >= 0 and after[:1] in " \t\r.,;?!:":
            return text[len(opening):end], after
    return None, text

def _uncontracted(word):
    plain = word.replace("’", "'").lower()
    if plain in _CONTRACTIONS:
        return _CONTRACTIONS[plain].split()
    if plain.endswith("n't"):
        return [plain[:-3], "not"]
    if plain in ("what's", "who's", "that's", "it's", "there's"):
        return [plain[:-2], "is"]
    return [word]

def _plain_word(token):
    """Returns a token in lower case if it is an ordinary word, and as it is if it may be a name."""
    text = token["text"]
    if token["quoted"] or token.get("hole"):
        return "=" + text
    return text.lower() if text.isalpha() and (len(text) == 1 or text[1:].islower()) else text

def _meaning(word):
    lexicon = _lexicon()
    if word in lexicon["kinds"] or not (word.isalpha() and word.islower()):
        return word
    stem = _uninflected(word)
    plural = word.endswith("s") and not word.endswith(("ss", "us"))  # one branch is not several
    return lexicon["meanings"].get(stem, stem) + ("s" if plural else "")

def _phrased(words):
    """Replaces the longest known phrase at each place."""
    phrases, out, at = _lexicon()["phrases"], [], 0
    while at < len(words):
        size, meant = 1, [words[at]]
        for n in range(min(_LONGEST_PHRASE, len(words) - at), 0, -1):
            if " ".join(words[at:at + n]) in phrases:
                size, meant = n, phrases[" ".join(words[at:at + n])]
                break
        out.extend(meant)
        at += size
    return out

def _skeleton(tokens):
    """Returns pairs of a meaning and its preposition: "" for none, and None where that is unclear."""
    kinds, skeleton, governor, opening = _lexicon()["kinds"], [], "", True
    words = _phrased([_plain_word(token) for token in tokens])
    for n, word in enumerate(words):
        kind = kinds.get(word)
        if opening and kind == "auxiliary":
            skeleton.append(("whether", ""))
        elif opening and (word in ("i", "we") or word.endswith("ed")):  # tells of something, and orders nothing
            skeleton.append((word, ""))
        elif kind == "role":
            governor = word
        elif word == _PAUSE or kind in ("joint", "auxiliary") or word == "which" and skeleton:
            governor = ""
        elif kind != "filler":
            meaning = _meaning(word)
            governor = "" if meaning in (_QUERY, _WISH, "who") else governor
            if not skeleton or skeleton[-1][0] != meaning or kind == "logic":
                skeleton.append((meaning, governor))
            if governor and word.startswith("="):
                governor = None
        if kind == "role" and (n + 1 == len(words) or words[n + 1] == _PAUSE):  # as in "turn it on"
            skeleton.append((word, ""))
        opening = word == _PAUSE or opening and kind == "filler" and word not in ("i", "we")
    return skeleton

def _vocabulary(skeletons):
    return {word: True for skeleton in skeletons for word, _ in skeleton}

def _readings(tokens, forms, patterns, vocabulary):
    """Returns each way to take some tokens as values, such that the others could be known words."""
    lexicon = _lexicon()
    idiom = {word: True for phrase in lexicon["phrases"] for word in phrase.split()}
    readings = [[([], {})]] + [[] for _ in tokens]  # by the number of tokens read
    for at, token in enumerate(tokens):
        if len(readings[at]) > _MAX_READINGS:
            return []
        word = _plain_word(token)
        if word == _PAUSE or word in lexicon["kinds"] or word in idiom or _meaning(word) in vocabulary or _meaning(word) == _QUERY:
            readings[at + 1].extend([(marked + [token], values) for marked, values in readings[at]])
        for size, form, taken in _values_at(tokens, at, forms, patterns) if readings[at] else []:
            hole = {"text": form, "quoted": False, "hole": True}
            for marked, values in readings[at]:
                if all([values.get(name, value) == value for name, value in taken.items()]):
                    readings[at + size].append((marked + [hole], values | taken))
    return readings[-1]

def _values_at(tokens, at, forms, patterns):
    """Returns the values that could start at a token: their length in tokens, their form, and what its holes take."""
    found, kinds = [], _lexicon()["kinds"]
    for size in range(1, min(_MAX_VALUE_TOKENS, len(tokens) - at) + 1):
        last = tokens[at + size - 1]
        bare = not last["quoted"]
        if bare and (last["text"] == _PAUSE or last["text"].lower() in kinds) or size > 1 and (last["quoted"] or tokens[at]["quoted"]):
            break
        text = " ".join([token["text"] for token in tokens[at:at + size]])
        for form in forms:
            taken = _take(form, text, patterns)
            # A pattern that would take any further word could swallow a condition.
            if taken != None and (size == 1 or _take(form, text + " further", patterns) == None):
                found.append((size, form, taken))
    return found

def _take(form, text, patterns):
    """Returns what the holes of a form, such as bin/{job}, take from text, or None."""
    holes = sorted([(form.find("{%s}" % name), name) for name in patterns if "{%s}" % name in form])
    if not holes:
        return {} if form == text else None
    start, name = holes[0]
    if not text.startswith(form[:start]):
        return None
    text, rest = text[start:], form[start + len(name) + 2:]
    ends = [len(text)] if not rest else [end for end in range(1, len(text)) if rest[0] == "{" or text[end] == rest[0]]
    for end in ends:
        taken = _take(rest, text[end:], patterns)
        if taken != None and taken.get(name, text[:end]) == text[:end] and _matches("^(?:%s)$" % patterns[name], text[:end], 1):
            return taken | {name: text[:end]}
    return None

def _same_request(skeleton, known):
    """It says all that some wording says, nothing that none does or more often, and has each word in a role and an order that one has."""
    kinds, said = _lexicon()["kinds"], _vocabulary([skeleton])
    if any([kinds.get(word) == "logic" for word in said]):
        return False
    if _WISH in said:
        said[_QUERY] = True
    holes = lambda words: sorted([word for word, _ in words if word.startswith("=")])
    covered = [wording for wording in known if all([word in said or word == _WISH for word, _ in wording]) and holes(wording) == holes(skeleton)]
    skeleton = [pair for pair in skeleton if pair[0] != _WISH]

    # A clipped wording leaves its verb to be understood. With a word more, it may mean something else.
    usual = [word for word in _vocabulary(known) if 2 * len([wording for wording in known if word in _vocabulary([wording])]) >= len(known)]
    if any([word not in said for word in usual if word not in (_QUERY, _WISH)]):
        covered = [wording for wording in covered if all([word in _vocabulary([wording]) for word, _ in skeleton])]
    times = lambda word, words: len([other for other, _ in words if other == word])
    for word, governor in skeleton:
        if times(word, skeleton) > max([1] + [times(word, wording) for wording in known]):
            return False
        if not any([word == other and _same_role(governor, its, word[0] == "=") for wording in known for other, its in wording]):
            return False
    alike = [wording for wording in known if not _exchanged(skeleton, wording)]
    covered = [wording for wording in covered if wording in alike and _keeps_roles(skeleton, wording)]
    return bool(covered) and all([word in _vocabulary(alike) for word, _ in skeleton])

def _keeps_roles(skeleton, wording):
    """Roles may not be pieced together from several wordings: one may have "a with b" and another "b for a"."""
    return all([any([word == other and _same_role(governor, its, word[0] == "=") for other, governor in skeleton]) for word, its in wording if word not in (_QUERY, _WISH)])

def _same_role(a, b, of_value = True):
    if a == None or b == None:
        return True
    roles = sorted([_ROLES.get(a, ""), _ROLES.get(b, "")])
    return roles[0] == roles[1] or roles in (["for", "of"], ["for", "in"]) or of_value and roles in (["", "for"], ["", "of"])

def _exchanged(skeleton, wording):
    """Says whether two words have changed places, as in "what imports x" and "what does x import"."""
    places = {word: (n, governor) for n, (word, governor) in reversed(enumerate(wording))}
    shared = [(word, governor) for n, (word, governor) in enumerate(skeleton) if word in places and word not in [w for w, _ in skeleton[:n]]]
    for n, (a, a_now) in enumerate(shared):
        for b, b_now in shared[n + 1:]:
            (a_at, a_was), (b_at, b_was) = places[a], places[b]
            if a_was != b_was and (a_now, b_now) == (b_was, a_was) and None not in (a_now, b_now):
                return True

            # Two values under like prepositions are told apart by their order alone.
            alike = a_was == b_was and a_now == b_now or a[0] + b[0] == "==" and _same_role(a_now, b_was) and _same_role(b_now, a_was) and (a_now, b_now) != (a_was, b_was)
            if alike and a_at > b_at and a_now != None:
                return True
    return False
