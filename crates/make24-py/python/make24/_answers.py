"""The text of an answer, however a training loop or a data frame holds it."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

# Types that stand for a missing value, by name so that no library has to be imported.
_MISSING = {"NoneType", "NAType", "NaTType"}


def plain(value: Any) -> Any:
    """An Arrow scalar as its Python value, and anything else as it is."""
    return value.as_py() if hasattr(value, "as_py") else value


def _field(message: Any, name: str) -> Any:
    return message.get(name) if isinstance(message, Mapping) else getattr(message, name, None)


def is_message(value: Any) -> bool:
    if isinstance(value, Mapping):
        return "role" in value or "content" in value
    return hasattr(value, "role") and hasattr(value, "content")


def is_collection(value: Any) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and not is_message(value)
    )


def _content(message: Any) -> Any:
    """A message's content may be a list of parts, of which only some are text."""
    content = _field(message, "content")
    if not is_collection(content) or isinstance(content, Mapping):
        return content
    parts = (part if isinstance(part, str) else _field(part, "text") for part in content)
    return "\n".join(part for part in parts if isinstance(part, str))


def answer_text(answer: Any) -> str:
    """Empty for a missing answer, and with a warning for one of a type that cannot be read."""
    if isinstance(answer, str):
        return answer
    answer = plain(answer)
    if is_message(answer):
        answer = [answer]
    if is_collection(answer) and not isinstance(answer, Mapping):
        messages = [plain(item) for item in answer]
        if messages and all(isinstance(step, str) for step in messages):
            return "\n".join(messages)
        if all(map(is_message, messages)):
            replies = [m for m in messages if _field(m, "role") in ("assistant", None)]
            answer = _content(replies[-1]) if replies else None
    if isinstance(answer, bytes):
        return answer.decode(errors="replace")
    if isinstance(answer, str):
        return answer
    is_nan = isinstance(answer, float) and answer != answer
    if not is_nan and type(answer).__name__ not in _MISSING:
        warnings.warn(
            f"make24.grade cannot read an answer of type {type(answer).__name__}, and gives it"
            " no_answer; pass text, or chat messages",
            stacklevel=3,
        )
    return ""
