"""What can be told from a trigger's text."""

import re


def assigns(body: str, column: str) -> bool:
    """Whether a trigger sets `column` of the new record. A wrong yes only leaves the check to the database."""
    field = rf"""new\s*\.\s*["`]?{re.escape(column)}["`]?(?!\w)"""
    statement = r"(?:\b(?:set|begin|then|else)\s|[;,\n])\s*"
    return bool(re.search(rf"{statement}{field}\s*:?=|\binto\s+(?:strict\s+)?{field}", body, re.IGNORECASE))
