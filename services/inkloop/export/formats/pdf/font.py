"""A font with one empty glyph, which stands for every character of every script."""

import struct

from inkloop.export.formats.pdf.objects import Objects

EM, ADVANCE, ASCENT, DESCENT = 1000, 500, 800, -200
LAST_CODE = 0xFFFF
MAPPINGS_IN_A_BLOCK = 100  # the most that a CMap allows


class Font:
    """Characters get their two-byte codes as they turn up, so that those beyond the BMP need nothing special."""

    def __init__(self, objects: Objects) -> None:
        self.objects, self.number = objects, objects.reserve()
        self.codes = {"\N{REPLACEMENT CHARACTER}": "0001"}

    def encoded(self, text: str) -> str:
        for character in text:
            if character not in self.codes and len(self.codes) < LAST_CODE:
                self.codes[character] = f"{len(self.codes) + 1:04x}"
        return "<" + "".join([self.codes.get(character, "0001") for character in text]) + ">"

    def finish(self) -> None:
        objects, program = self.objects, true_type()
        file = objects.add_packed(program, f"/Length1 {len(program)}")
        descriptor = objects.add(
            f"/Type /FontDescriptor /FontName /Glyphless /Flags 5 /FontBBox [0 {DESCENT} {ADVANCE} {ASCENT}] "
            f"/ItalicAngle 0 /Ascent {ASCENT} /Descent {DESCENT} /CapHeight {ASCENT} /StemV 80 /FontFile2 {file} 0 R"
        )
        glyphs = objects.add_packed(b"\0\1" * (len(self.codes) + 1))
        descendant = objects.add(
            f"/Type /Font /Subtype /CIDFontType2 /BaseFont /Glyphless /DW {ADVANCE} /CIDToGIDMap {glyphs} 0 R "
            f"/CIDSystemInfo <</Registry (Adobe) /Ordering (Identity) /Supplement 0>> /FontDescriptor {descriptor} 0 R"
        )
        objects.add(
            "/Type /Font /Subtype /Type0 /BaseFont /Glyphless /Encoding /Identity-H "
            f"/DescendantFonts [{descendant} 0 R] /ToUnicode {objects.add_packed(self._meanings())} 0 R",
            number=self.number,
        )

    def _meanings(self) -> bytes:
        pairs = [f"<{code}> <{character.encode('utf-16-be').hex()}>\n" for character, code in self.codes.items()]
        blocks = (pairs[start : start + MAPPINGS_IN_A_BLOCK] for start in range(0, len(pairs), MAPPINGS_IN_A_BLOCK))
        return (
            "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n"
            "/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def\n"
            "/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def\n"
            "1 begincodespacerange\n<0000> <ffff>\nendcodespacerange\n"
            + "".join(f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n" for block in blocks)
            + "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n"
        ).encode()


def true_type() -> bytes:
    """The tables that PDF requires of an embedded font, in the order of their tags."""
    box = struct.pack(">4h", 0, DESCENT, ADVANCE, ASCENT)
    # Viewers size a selection by the glyph's outline: here two opposite corners, which enclose nothing.
    glyph = b"\0\1" + box + struct.pack(">HH2B4h", 1, 0, 1, 1, 0, ADVANCE, DESCENT, ASCENT - DESCENT)
    tables = {
        b"glyf": glyph,
        b"head": struct.pack(">4I2H16x8s5h", 0x10000, 0x10000, 0, 0x5F0F3CF5, 3, EM, box, 0, 8, 2, 0, 0),
        b"hhea": struct.pack(">I10h10xH", 0x10000, ASCENT, DESCENT, 0, ADVANCE, 0, 0, ADVANCE, 1, 0, 0, 2),
        b"hmtx": struct.pack(">4h", ADVANCE, 0, ADVANCE, 0),
        b"loca": struct.pack(">3H", 0, 0, len(glyph) // 2),
        b"maxp": struct.pack(">I6H16x", 0x10000, 2, 2, 1, 0, 0, 2),
    }
    directory, body = struct.pack(">I4H", 0x10000, len(tables), 64, 2, len(tables) * 16 - 64), b""
    for tag, table in tables.items():
        padded = table + bytes(-len(table) % 4)
        checksum = sum(word for (word,) in struct.iter_unpack(">I", padded)) % 2**32
        directory += struct.pack(">4s3I", tag, checksum, 12 + 16 * len(tables) + len(body), len(table))
        body += padded
    return directory + body
