"""Spells Python's values as JSON, for the native module to find hands and replies in."""

import json
import warnings
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

from make24 import _native

_REPLY_KEYS = _native.reply_keys()


def plain(value: Any) -> Any:
    """An Arrow scalar as its Python value, and anything else as it is."""
    return value.as_py() if hasattr(value, "as_py") else value


def _attributes(value: Any) -> dict[str, Any]:
    """Those of an API's object, such as a message, that can lead to a reply."""
    found = {key: getattr(value, key) for key in _REPLY_KEYS if hasattr(value, key)}
    return {key: attribute for key, attribute in found.items() if not callable(attribute)}


def is_collection(value: Any) -> bool:
    """Whether it is a list or the like. An API's objects can be iterated too, and are not."""
    is_record = isinstance(value, Mapping) or hasattr(type(value), "model_fields")
    is_message = (
        hasattr(value, "role") and hasattr(value, "content") and not hasattr(value, "dtype")
    )
    return isinstance(value, Iterable) and not (
        isinstance(value, str | bytes) or is_record or is_message
    )


def _data(value: Any) -> Any:
    """What stands in JSON for a value that has no form there, or None if nothing can."""
    for converter in ("as_py", "tolist"):
        if hasattr(value, converter):
            return getattr(value, converter)()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if is_collection(value) else _attributes(value) or None


def as_json(value: Any) -> str:
    text = json.dumps(value, default=_data, skipkeys=True)
    return "null" if text == "NaN" else text


def _is_number(value: Any) -> bool:
    return isinstance(value, Number) and value == value


def answer_cell(answer: Any) -> str:
    """Text as it is, a list or an object as JSON, and anything else as empty text."""
    answer = plain(answer)
    if isinstance(answer, bytes):
        return answer.decode(errors="replace")
    if isinstance(answer, str):
        return answer
    if (
        answer is None
        or type(answer).__name__ in ("NAType", "NaTType")
        or (isinstance(answer, float) and not _is_number(answer))
    ):
        return ""
    items = list(answer) if is_collection(answer) else None
    if not any(map(_is_number, [answer] if items is None else items)):
        cell = as_json(answer if items is None else items)
        if cell != "null":
            return cell
    warnings.warn(
        f"make24.grade cannot read an answer of type {type(answer).__name__}, and gives it"
        " no_answer; pass text, or chat messages",
        stacklevel=4,
    )
    return ""


def is_one_reply(items: list[Any]) -> bool:
    """Whether a list is a chat or the parts of one message, and so no batch."""
    is_text = not items or (isinstance(items[0], str) and not items[0].startswith("{"))
    return not is_text and _native.is_one_reply(as_json(items))
