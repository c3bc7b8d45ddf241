# The English that wording.star knows. A word that is absent stands only for itself,
# so a gap here costs a model call and never gives a wrong match.

_QUERY = "?"  # asks to be told something
_WISH = "!"  # "I need…", which may ask to be told or to have something done

# Courtesy and grammar, which say nothing about the job.
_FILLERS = """a an the please pls kindly thanks thx hi hey hello ok okay just quickly quick now me my us our i we you your it its them
their this these those here there all any every be been being overall also so"""

# A sentence that opens with one of these asks whether, or for advice.
_AUXILIARIES = "is are was were do does did has have had"

# These begin a clause, so that no preposition before them reaches past.
_JOINTS = "and then that"

# These turn or narrow a request. It fits only a wording that has them in the same places.
_LOGIC = """not no never none nothing neither nor without except excluding exclude unless if when whenever whether only but instead
rather or either before after until since while provided assuming besides ignoring ignore skip skipping should shall can could would will"""

# These point at something that the text does not name, so they are never a value.
_VAGUE = """everything anything something everyone anyone someone everybody anybody nobody everywhere anywhere both some other
others another more less most least many much few several last latest first next previous current same today yesterday tomorrow"""

# Each preposition's role. Those of one role may stand for each other, and "for" also for "of" and "in". A value after "for" or "of" may go without.
_ROLES = {
    "of": "of", "for": "for", "in": "in", "on": "in", "at": "in", "inside": "in", "within": "in", "during": "in", "across": "in", "throughout": "in",
    "from": "from", "to": "to", "into": "to", "onto": "to", "with": "with", "using": "with", "by": "by", "per": "by", "about": "about", "as": "as",
}

# Phrases, and the words that they come to.
_PHRASES = """can you=|could you=|would you=|will you=|would you mind=|do you mind=|thank you=|go ahead and=|for me=|for us=|let us=|help me=
right now=|real quick=|if you can=|if you could=|if possible=|when you can=|when you get a chance=|when you have a moment=|in them=|in it=|of all=
i need you to=|i want you to=|i would like you to=|i need to=|i want to=|i would like to=|we need to=|time to=
i need=!|i want=!|i would like=!|we need=!|we want=!|need=!|give me=!|get me=!|can i get=!|can i have=!|could i get=!|could i have=!
i need to know=?|i want to know=?|i would like to know=?|let me know=?|do you know=?|find out=?|figure out=?|work out=?|look up=?|look for=?
search for=?|a list of=?|the list of=?|how many=? count|number of=count|how much=? total|add up=total|sum up=total|in total=total|in all=total
which author=who|which developer=who|which dev=who|which person=who|which contributor=who|which committer=who|the person who=who
most often=most|most frequently=most|the highest number of=most|the largest number of=most|the greatest number of=most
for each=by|for every=by|grouped by=by|broken down by=by|every day=daily|each day=daily|once a day=daily|every week=weekly|each week=weekly
every month=monthly|each month=monthly|every hour=hourly|each hour=hourly|set up=create|get rid of=delete|pull request=pr|bug fix=fix
called=named|titled=named"""

# Each line's words mean its first, in any inflection. Words that are alike only in some uses are left out.
_SYNONYMS = """? what which show list find tell display print identify
who whom
create make made generate new
change edit modify alter
replace substitute
convert transform
delete remove erase
add introduce
contain mention include
count tally
total sum altogether
calculate compute
record entry item element
folder directory dir
repository repo
fix bugfix
spend spent
run ran execute
verify validate
largest biggest
config configuration
doc documentation
image picture
randomize randomise
summarize summarise
analyze analyse"""

_LEXICON = {}

def _uninflected(word):
    """Drops an English inflection. What is left need only be the same for each form."""
    for suffix, rest in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("us", "us"), ("s", "")):
        if word.endswith(suffix) and len(word) - len(suffix) >= 3:
            word = word[:-len(suffix)] + rest
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        word = word[:-1]
    return word + "-"  # so that "note" does not come to "not"

def _lexicon():
    if _LEXICON:
        return _LEXICON
    kinds = {word: "role" for word in _ROLES}
    for kind, text in (("filler", _FILLERS), ("auxiliary", _AUXILIARIES), ("joint", _JOINTS), ("logic", _LOGIC), ("plain", "named"), ("vague", _VAGUE)):
        kinds.update({word: kind for word in text.split()})
    groups = [line.split() for line in _SYNONYMS.splitlines()]
    phrases = [phrase.split("=") for phrase in _PHRASES.replace("\n", "|").split("|")]
    _LEXICON.update(
        kinds = kinds,
        meanings = {_uninflected(word): group[0] for group in groups for word in group},
        phrases = {said: meant.split() for said, meant in phrases},
    )
    return _LEXICON
