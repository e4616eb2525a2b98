"""What came of checking a file, in words."""

from collections.abc import Sequence

from fallax.documents.document import Document
from fallax.schema import Result

Results = Sequence[tuple[Document, Result]]


def describe(results: Results) -> tuple[str, str | None]:
    """What was found, and a note on anything that was left unread."""
    count = sum(len(result.findings) for _, result in results)
    if not count and all(result.skipped for _, result in results):
        return "skipped, since it is not in English.", None
    found = {0: "no fallacies found.", 1: "1 possible fallacy."}.get(
        count, f"{count} possible fallacies."
    )
    skipped = [doc.line_at(span.start) for doc, result in results for span in result.skipped_spans]
    if not skipped:
        return found, None
    lines = ", ".join(map(str, list(dict.fromkeys(skipped))[:10]))
    more = " and others" if len(set(skipped)) > 10 else ""
    return found, f"Text that is not in English was skipped, at line {lines}{more}."
