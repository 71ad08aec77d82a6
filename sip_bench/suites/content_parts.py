"""The parts of a case's message. A local image is stored with the case; a URL is never fetched."""

import base64
import re
from pathlib import Path
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.tables.rows import quoted

MOST_IMAGE_MB = 10
_IMAGE_TYPES = ("image_url", "image", "input_image")
_OTHER_TYPES = ("input_audio", "file")
_ADDRESSES = ("data:image/", "http://", "https://")
_SIGNATURE = re.compile(
    rb"(?s)(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8)|(?P<webp>RIFF.{4}WEBP)"
)


def is_parts(value: Any, *, or_texts: bool = False) -> bool:
    """Whether it is a list of parts that has more than text, unless that will do too."""
    if not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        return False
    kinds = [item.get("type") if "text" not in item else "text" for item in value]
    known = all(kind in ("text", *_IMAGE_TYPES, *_OTHER_TYPES) for kind in kinds)
    return known and any(or_texts or kind != "text" for kind in kinds)


def read_part(part: Any, folder: Path | None) -> Json:
    """Return the part in OpenAI's chat format."""
    match part:
        case str(text) | {"text": str(text)}:
            return {"type": "text", "text": text}
        case {"type": kind} if kind in _IMAGE_TYPES:
            image = next(filter(None, map(part.get, ("image_url", "image", "url", "path"))), None)
            image = image if isinstance(image, dict) else {"url": image}
            if isinstance(url := image.get("url"), str):
                address = url if url.startswith(_ADDRESSES) else _embedded(url, folder)
                return {"type": "image_url", "image_url": image | {"url": address}}
    check_part(part)
    return dict(part)


def check_part(part: Any) -> None:
    match part:
        case {"type": "text", "text": str()}:
            return
        case {"text": _}:
            pass
        case {"type": "image_url", "image_url": {"url": str(url)}} if url.startswith(_ADDRESSES):
            return
        case {"type": kind} if kind in _OTHER_TYPES and isinstance(part.get(kind), dict):
            return
    raise InputError(
        f'has the part {quoted(part)}. A part is like {{"type": "text", "text": "…"}} or '
        '{"type": "image_url", "image_url": {"url": "photos/a.png"}}.'
    )


def _embedded(name: str, folder: Path | None) -> str:
    """Embed an image from the case file's own folder, so that it cannot send out other files."""
    if folder is None:
        raise InputError(
            f"names the image {quoted(name)}, but these cases come from no folder. "
            "Set them up from a file on this machine, or give the image as a data: URL."
        )
    try:
        path = (folder / name.removeprefix("file://")).resolve()
        if not (path.is_relative_to(folder.resolve()) and path.is_file()):
            raise OSError("it is not a file in or under the case file's folder")
        with path.open("rb") as stream:
            data = stream.read(MOST_IMAGE_MB * 2**20 + 1)
    except (OSError, ValueError) as error:
        raise InputError(
            f"names the image {quoted(name)}, which cannot be read: {error}."
        ) from None
    if not (found := _SIGNATURE.match(data)) or len(data) > MOST_IMAGE_MB * 2**20:
        raise InputError(
            f"names {quoted(name)}, which is not a PNG, JPEG, GIF or WebP image of up to "
            f"{MOST_IMAGE_MB} MB."
        )
    return f"data:image/{found.lastgroup};base64,{base64.b64encode(data).decode()}"
