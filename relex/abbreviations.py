"""Whether one name abbreviates another, after Schwartz and Hearst (2003)."""

_MAX_SHORT_CHARACTERS = 12


def long_form_start(short: str, before: str) -> int | None:
    """Return where, in the text `before` a bracket, the words that `short` stands for begin.

    The short form's letters and digits must occur in order, the first at the start of a word.
    """
    letters = [letter for letter in short.lower() if letter.isalnum()]
    if not 2 <= len(short) <= _MAX_SHORT_CHARACTERS or not any(map(str.isalpha, letters)):
        return None
    at = len(before)
    for left in reversed(range(len(letters))):
        at -= 1
        while at >= 0 and (
            before[at].lower() != letters[left]
            or (left == 0 and before[max(0, at - 1) : at].isalnum())
        ):
            at -= 1
        if at < 0:
            return None
    long = before[at:]
    fits = len(short) < len(long) and len(long.split()) <= min(len(letters) + 5, 2 * len(letters))
    return at if fits else None
