"""Each parser that inkloop wrote, with good inputs and the fragments that mean something to it.

`python -m tests.core.parsers [NAME...]` repeats each fragment at many places of each input, and names those that take
more than linear time.
"""

import json
import re
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files as resources

from inkloop.core import files, iiif
from inkloop.core.dittos import Dittos
from inkloop.core.errors import InkloopError
from inkloop.core.exchange import spans
from inkloop.core.finishing import clean_up, doubt, fields, spelling
from inkloop.core.layout import Line
from inkloop.core.presets import conditions, preset_file
from inkloop.core.presets.preset_steps import CleanUp, Normalise
from inkloop.core.prompts import extraction, replies
from inkloop.core.prompts.context import Context, VerifiedPage
from inkloop.core.reading import Transcript
from inkloop.core.text import marks
from inkloop.engines.ocr.mistral import written_lines
from inkloop.ingest import transcriptions

ANYWHERE = [*" \n\t\r\f\0\\\"'-.,/1aſ²\u0301", "\u0316\u0301", "9" * 30, "1e999", "nan"]
XML = ["<", ">", "&", "&#0;", "&a;", "<a>", "<!--", "<![CDATA[", "]]>", ' index="1"']
JSON = ["{", "}", "[", "]", ":", "null", "true", "\\ud800", "\\u0000", '"a":', "[],", "{},"]
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}

TAGS = r"""person {offset:0; length:4; continued:true; lastname:A\u0020b;}
gap {offset:4; length:0;} unclear {offset:2; length:5;}"""
CUSTOM = [
    *"{};:",
    "\\u0000",
    "\\ud800",
    "add {offset:1; length:3;}",
    "x {offset:9; length:0;}",
    "offset:-1;",
    "&#13;",
    "&#10;",
]
PAGE_LINE = f"""<TextLine id="l" custom="readingOrder {{index:0;}} {TAGS}"><Coords points="1,1 9,1 9,9"/>
<Baseline points="1,8 9,8"/><TextEquiv index="1"><Unicode>Anno 1742</Unicode></TextEquiv></TextLine>"""
PAGE_CELL = f'<TableCell row="1" col="2" rowSpan="2"><Coords points="1,1 9,1 9,9"/>{PAGE_LINE}</TableCell>'
PAGE = f"""<PcGts><Metadata><Creator>inkloop</Creator><Comments>{{"Folio": "1r"}}</Comments></Metadata>
<Page imageWidth="10" imageHeight="10"><ReadingOrder><OrderedGroup><RegionRefIndexed index="0" regionRef="r"/>
</OrderedGroup></ReadingOrder><TextRegion id="r" custom="structure {{type:heading;}}">{PAGE_LINE}</TextRegion>
<TableRegion custom="columns {{name0:day; border0:1,1,1,9;}}">{PAGE_CELL}</TableRegion></Page></PcGts>"""
ALTO_LINE = """<TextLine ID="l" HPOS="1" VPOS="1" WIDTH="8" HEIGHT="8" BASELINE="7">
<String CONTENT="An" TAGREFS="t"/><HYP CONTENT="1"/></TextLine>"""
ALTO = f"""<alto><Tags><NamedEntityTag ID="t" LABEL="Person"/></Tags>
<ReadingOrder><ElementRef REF="b l"/></ReadingOrder>
<Layout><Page WIDTH="10" HEIGHT="10"><TextBlock ID="b">{ALTO_LINE}</TextBlock></Page></Layout></alto>"""
IMAGE = {"id": "https://example.org/1.jpg", "service": [{"id": "https://example.org/1", "type": "ImageService3"}]}
MANIFESTS = [
    {"type": "Manifest", "label": {"en": ["A"]}, "items": [{"label": "1r", "items": [{"items": [{"body": IMAGE}]}]}]},
    {"@type": "sc:Manifest", "sequences": [{"canvases": [{"images": [{"resource": IMAGE}]}]}]},
]
YAML = [*"[]{}#|>?", ": ", "- ", "&a ", "*a", "<<: ", "---\n", "%YAML 1.3\n---\n", "${{", "}}", '"\\UFFFFFFFF"', "0x"]
YAML += [f"!!{tag} " for tag in ("int", "float", "bool", "timestamp", "binary", "set", "omap", "pairs")]


@dataclass(frozen=True)
class Parser:
    parse: object
    samples: list
    fragments: list

    def attempt(self, text):
        with suppress(InkloopError):
            self.parse(text)


def transcript(text):
    return Transcript(lines=[Line(text=line) for line in text.split("\n")])


def storable(value):
    """What comes out goes into the database."""
    json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    assert "\\u0000" not in json.dumps(value).replace("\\\\", "")


def transcription(text):
    for page in transcriptions.parse(text.encode()):
        storable(page.model_dump())


def manifest(text):
    found = iiif.parse(text.encode())
    storable([found.title, found.rights, *map(vars, found.canvases)])


def preset(text):
    found = preset_file.parse(text)
    assert preset_file.parse(preset_file.written(found)).name == found.name


def condition(text):
    with suppress(ValueError):  # which the preset's parser gives its line
        conditions.check(text, ["read", "a-b"])


def reply(text):
    context = Context((), (), (VerifiedPage(1, text[::-1], ""),), None, "")
    judgements = [replies.judge(replies.Reply(text, "stop"), it, context, transcript(text)) for it in (None, SCHEMA)]
    for it in (*judgements, extraction.judge(replies.Reply(text, "stop"), SCHEMA)):
        storable([it.explanation, it.transcript and it.transcript.model_dump()])


def marked(text):
    assert "\n".join(line.text for line in marks.lines_of(text)) == marks.plain(text)
    marks.as_written(text)


def spanned(text):
    lines = transcript(text).lines
    for plain in spans.unmarked(lines, [[spans.Span("person", 0, len(line.text) // 2)] for line in lines]):
        spans.marked(*spans.with_gaps(*spans.without_gaps(*plain)))


def dittos(text):
    column = Dittos()
    for cell in text.split("\n"):
        column.resolved({"a": cell}, {"a": cell}, verified=True)


def names(text):
    listed = text.split("\n")
    files.kind_of(text.encode()[: files.HEAD_BYTES]), files.name_in(text)
    kept = [name[-500:] for name in listed if not files.is_clutter(name)]
    assert sorted(it for group in files.each(kept).values() for it in group) == sorted(kept)
    sorted(kept, key=files.natural_key)


def finishing(text):
    assert re.sub(r"[\W_]", "", clean_up.cleaned(text, CleanUp())) == re.sub(r"[\W_]", "", text)
    doubt.compare(transcript(text), [transcript(text.replace("a", "e"))])
    spelling.checked(transcript(text[:200]), ["en"], [])


def typed_fields(text):
    records, types = [dict.fromkeys(("sum", "day"), text.replace("\0", ""))], {"sum": "number", "day": "date"}
    storable(fields.normalised(fields.repaired(records, types), types, Normalise(languages=("en",))))


BUILT_IN = sorted(it.read_text("utf-8") for it in (resources("inkloop.core.presets") / "built_in").iterdir())
PARSERS = {
    "PAGE": Parser(transcription, [PAGE], [*XML, *CUSTOM, PAGE_LINE, PAGE_CELL, "<Page/>", "<TextRegion/>"]),
    "ALTO": Parser(transcription, [ALTO], [*XML, ALTO_LINE, "<Page/>", '<String CONTENT="a"/>']),
    "plain text": Parser(
        transcription,
        ["[Page 1: verified; folio 1r]\nAnno\n", 'one\f"a, b"\t""""'],
        ["[Page 2: skipped, not verified]\n", "]"],
    ),
    "IIIF": Parser(manifest, [json.dumps(it) for it in MANIFESTS], JSON),
    "preset": Parser(preset, [it for it in BUILT_IN if re.search("if:|record_schema|columns", it)], YAML),
    "condition": Parser(
        condition,
        ["steps.read.confidence < 0.9 && page.number % 2 == 0", "steps['a-b'].status == 'done' ? true : !false"],
        [*"()[]{}!?:+*%", "&&", "steps", "page.label", "u", "b'", "'''", "size(", ".matches('(')", "duration('1h')"],
    ),
    "reply": Parser(
        reply,
        ['```json\n{"text": "Anno <unclear>1742</unclear>", "records": [{"name": "A", "age": 3}]}\n```', "I cannot"],
        [*JSON, "```", "<blank/>", "<unclear>", "<lost", "NaN"],
    ),
    "marks": Parser(
        marked, ["a <unclear>b\nc</unclear> [d?] [del: e] <illegible/>"], [*"[]<>?", "<unclear>", "<lost", "[ins: "]
    ),
    "spans": Parser(spanned, ["a [del: b\n[c?]] [lost] d"], [*"[]?", "[ins: ", "[a?]", "[lost]"]),
    "dittos": Parser(dittos, ["van Berg, Jan\nid. Piet\n3 do."], ["id. ", '" ', "—", "dito", "''"]),
    "names": Parser(
        names, ["a/1.jpg\na/page/1.xml\nb.pdf\nhttps://example.org/c%20d.pdf?e"], ["a/", "..", "%00", ".txt"]
    ),
    "Markdown": Parser(
        written_lines, ["# A *b*\n![c](d)\n| e | f |\n|--|:-:|\n\\* &amp;"], [*"*|#:", "![", "![](", "](", " *a", "|-"]
    ),
    "finishing": Parser(finishing, ["An exam-\nple of a page.\nIts end"], ["ab-\ncd ", "a-", "¬", ".”", "a\n", "字"]),
    "fields": Parser(typed_fields, ["1,2O4.50", "3 May 1742", "1742-05-03"], [*":+OlT٣", "0000", "May", " 000", "UTC"]),
}


def _seconds(parser, text):
    started = time.process_time()
    parser.attempt(text)
    return time.process_time() - started


def _places(sample):
    """Its ends, and about ten places between two tokens."""
    between = [it.end() for it in re.finditer(r'[>"\n\[{]|: ', sample)]
    return {0, len(sample), *between[:: len(between) // 10 + 1]}


if __name__ == "__main__":
    for name in sys.argv[1:] or PARSERS:
        parser = PARSERS[name]
        parser.attempt(parser.samples[0])  # imports
        for sample in parser.samples[:2]:
            for fragment in (*parser.fragments, *ANYWHERE):
                for at in _places(sample):
                    short, long = (
                        sample[:at] + fragment * (size // len(fragment)) + sample[at:] for size in (3000, 24_000)
                    )
                    if (first := _seconds(parser, short)) > 0.0005 and (second := _seconds(parser, long)) > 24 * first:
                        print(f"{name}: {fragment!r} after {sample[:at][-20:]!r}: {first:.3f} s, then {second:.3f} s")
                        break
        print(f"{name}: searched", flush=True)
