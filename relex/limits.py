"""Stated limits on input. Each lies well above a long full-text article."""

DOCUMENT_CHARACTERS = 5_000_000
DOCUMENT_MENTIONS = 100_000
DOCUMENT_PAIRS = 100_000  # mention pairs within sentences
MENTION_CONCEPTS = 100
LINE_CHARACTERS = 50_000_000
SENTENCE_CHARACTERS = 5_000  # a longer sentence is not parsed, and its pairs count as unreached
ARCHIVE_FREE_BYTES = 100_000_000
ARCHIVE_EXPANSION = 200  # unpacked bytes for each packed byte, beyond the free ones
