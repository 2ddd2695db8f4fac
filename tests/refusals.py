"""Checks a refusal by what the command line would make of it."""

import re
from contextlib import contextmanager

import pytest

from gui_importer.cli.terminal import advised
from gui_importer.errors import Refused


@contextmanager
def refused_with(pattern):
    with pytest.raises(Refused) as caught:
        yield caught
    assert re.search(pattern, advised(caught.value))
