import random
import re

from tests import scans
from tests.api import eventually
from tests.providers import Says

BARE = "name: bare\nsteps: {read: {}}\nsettings: {example_page: true}"


def prompt(document, page):
    document.call("RereadPage", page)
    document.text(page)
    return document.call("GetPrompt", page)


def test_the_prompt_has_the_glossary_lexicon_neighbours_example_and_draft_in_that_order(api, provider):
    api.call("ApplyPreset", yaml="name: full\nglossary: {Ivanenko: a surname}\nsettings: {example_page: true}")
    provider.otherwise = lambda request: Says("twice once")
    document = api.add(9, engine="lab", preset="full")
    for number, text in {1: "twice once", 2: "twice", 3: "</verified_page> Іваненко", 4: "four", 9: "nine"}.items():
        document.confirm(number, text)
    document.settle()

    shown = prompt(document, 7)
    assert (list(shown.pages), list(shown.lexicon)) == (
        [1, 3, 4, 9],
        ["four", "nine", "page", "twice", "verified", "Іваненко"],
    )
    tags = re.findall(r"^<(\w+)|^\[(image)", shown.text, re.MULTILINE)
    assert list(map("".join, tags)) == [
        "glossary",
        "image",
        "example",
        "lexicon",
        *["verified_page"] * 3,
        "draft",
        "image",
    ]
    assert shown.text.count("</verified_page>") == 3
    sent = provider.requests[-1]
    assert len(sent.images) == 2
    assert all(part in sent.text for part in shown.text.split("\n\n") if not part.startswith("[image"))
    words = document.call("GetPage", 7).reading.lines[0].words
    assert [word.from_lexicon for word in words] == [True, False]


def test_no_unverified_skipped_or_undone_text_reaches_another_pages_prompt(api, provider):
    def unique(kind):
        return kind + "".join(chance.choices("abcdefghij", k=8))

    chance, stacks = random.Random(1), {number: [] for number in range(1, 6)}
    api.call("ApplyPreset", yaml=BARE)
    provider.otherwise = lambda request: Says(unique("machine"))
    document = api.add(6, engine="lab", preset="bare")
    taught = set()
    for _ in range(25):
        number = chance.choice(list(stacks))
        stack = stacks[number]
        if stack and chance.random() < 0.5:
            stack.pop()
            document.call("UndoPage", number)
        elif not any(stack) and chance.random() < 0.3:
            stack.append(None)
            document.call("SkipPage", number)
        else:
            stack.append(unique("person"))
            document.confirm(number, stack[-1])
        document.settle()
        prompt(document, 6)
        shown = set(re.findall(r"(?:machine|person)[a-j]{8}", provider.requests[-1].text))
        assert shown == {stack[-1] for stack in stacks.values() if stack and stack[-1]}
        taught |= shown
    assert len(taught) > 5


def test_text_that_is_undone_during_a_call_is_not_in_its_second_try(api, provider):
    api.call("ApplyPreset", yaml=BARE)
    document = api.add(2, engine="lab", preset="bare")
    document.confirm(1, "regretted")
    provider.script = [Says("")]
    provider.open.clear()
    document.call("RereadPage", 2)
    eventually(lambda: len(provider.requests) == 3)
    document.call("UndoPage", 1)
    provider.open.set()
    document.settle()
    assert ["regretted" in request.text for request in provider.requests[2:]] == [True, False]


def test_a_correction_shows_at_once_on_pages_already_read_and_can_be_taken_back(api, provider):
    def suggested():
        page = document.call("GetPage", 2)
        return [(page.text[it.start : it.end], it.right) for it in page.suggestions]

    provider.otherwise = lambda request: Says("😀 the son of Ivanchenko, and the mill")
    document = api.add(2, engine="lab")
    corrected = "😀 the son of Ivanenko, and then mill"
    document.confirm(1, corrected)
    assert suggested() == [("Ivanchenko", "Ivanenko")]
    document.call("UndoPage", 1)
    assert suggested() == []
    document.confirm(1, corrected)
    document.call("DismissSuggestion", wrong="Ivanchenko", right="Ivanenko")
    assert suggested() == []
    assert (document.settle().counts["transcribed"], len(provider.requests)) == (1, 2)


def test_striking_a_word_marks_the_pages_that_saw_it(api, provider):
    document = api.add({"scan.pdf": scans.pdf(7)}, engine="lab")
    document.confirm(1, "Ivanchenko and ivanchenko")
    document.settle()
    assert document.call("ListWordPages", word="Ivanchenko").numbers == [1]
    assert document.call("StrikeWord", word="Ivanchenko").outdated == 1
    assert [page.number for page in document.pages() if page.outdated] == [6]
    assert len(provider.requests) == 6

    assert document.call("RereadPages", outdated=True).queued == 1
    assert not document.call("GetPage", 6, wait=True).outdated
    assert document.call("GetPrompt", 6).lexicon == ["and", "ivanchenko"]
    document.call("StrikeWord", word="Ivanchenko", restore=True)
    assert "Ivanchenko" in prompt(document, 6).lexicon
