"""Reads a IIIF Presentation 2 or 3 manifest."""

import json
from dataclasses import dataclass
from typing import Any

from inkloop.core import files, limits
from inkloop.core.errors import BadInput

IMAGE_API_SIZES = {"1": "full/0/native", "2": "full/0/default", "3": "max/0/default"}


@dataclass(frozen=True)
class Canvas:
    label: str
    urls: list[str]  # of its image, the largest first


@dataclass(frozen=True)
class Manifest:
    title: str
    rights: str
    canvases: list[Canvas]


def parse(content: bytes) -> Manifest:
    try:
        manifest = _first(json.loads(content))
    except (ValueError, RecursionError):
        raise BadInput(files.NOT_A_SCAN) from None
    if _type(manifest) == "Collection":
        raise BadInput("this is a IIIF collection. Add each of its manifests.")
    if _type(manifest) != "Manifest":
        raise BadInput(files.NOT_A_SCAN)
    canvases = manifest.get("items") or _first(manifest.get("sequences")).get("canvases")
    if not isinstance(canvases, list) or not canvases:
        raise BadInput("the manifest has no canvases.")
    files.check_page_count(len(canvases))
    return Manifest(
        title=_text(manifest.get("label")),
        rights=_text(manifest.get("rights") or manifest.get("license")),
        canvases=[Canvas(_text(canvas.get("label")), _urls(canvas)) for canvas in map(_first, canvases)],
    )


def _urls(canvas: dict[str, Any]) -> list[str]:
    painting = _first(canvas.get("images") or _first(canvas.get("items")).get("items"))
    image = _first(painting.get("resource") or painting.get("body"))
    if _type(image) == "Choice":
        image = _first(image.get("default") or image.get("items"))
    if _type(image) == "SpecificResource":
        image = _first(image.get("full") or image.get("source"))
    services = image.get("service")
    through_services = [
        f"{_id(service).removesuffix('/info.json').rstrip('/')}/full/{size}.jpg"
        for service in map(_first, services if isinstance(services, list) else [services])
        for version, size in IMAGE_API_SIZES.items()
        if _id(service) and _is_image_service(service, version)
    ]
    return list(dict.fromkeys(filter(None, [*through_services[:1], _id(image)])))


def _is_image_service(service: dict[str, Any], version: str) -> bool:
    described = f"{service.get('@context')} {service.get('profile')}"
    return _type(service) == f"ImageService{version}" or f"iiif.io/api/image/{version}/" in described


def _first(value: Any) -> dict[str, Any]:
    """JSON-LD lets most values be one object or a list of them."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _id(thing: dict[str, Any]) -> str:
    found = thing.get("id") or thing.get("@id")
    return found if isinstance(found, str) and found.isprintable() else ""


def _type(thing: dict[str, Any]) -> str:
    return str(thing.get("type") or thing.get("@type")).rpartition(":")[2]


def _text(value: Any) -> str:
    """The first string of a label, however its languages are wrapped around it."""
    while value and isinstance(value, list | dict):
        value = value[0] if isinstance(value, list) else value.get("@value", list(value.values()))
    text = str(value) if isinstance(value, str | int) else ""
    return "".join(filter(str.isprintable, " ".join(text.split())))[: limits.NAME_CHARACTERS]
