"""The errors that a user can cause. Each message gives the place, the cause and the cure."""

from pydantic import ValidationError


class RelexError(Exception):
    """A run cannot go on, for a reason that the user can mend."""


class UsageError(RelexError):
    """The call itself is wrong, and no work was done."""


def explain(error: ValidationError) -> str:
    """Return a validation error's first faults as one line of `key: problem` parts."""
    parts = []
    for fault in error.errors()[:3]:
        key = ".".join(map(str, fault["loc"]))
        problem = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            problem = "there is no such key"
        parts.append(f"{key}: {problem}" if key else problem)
    return "; ".join(parts)
