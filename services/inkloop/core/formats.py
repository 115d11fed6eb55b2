"""The export formats, by name, with their files' endings."""

from inkloop.core.errors import BadInput

ENDINGS = {
    "txt": "txt",
    "json": "json",
    "csv": "csv",
    "xlsx": "xlsx",
    "md": "md",
    "docx": "docx",
    "tei": "xml",
    "page": "zip",
    "transkribus": "zip",
    "alto": "zip",
    "pdf": "pdf",
}


def checked(name: str) -> str:
    if name.lower() not in ENDINGS:
        raise BadInput(f"There is no export format {name[:40]!r}. Choose from: {', '.join(ENDINGS)}.")
    return name.lower()


def with_ending(ending: str) -> list[str]:
    return [name for name, its in ENDINGS.items() if its == ending.lower()]
