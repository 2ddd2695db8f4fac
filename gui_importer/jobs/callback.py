"""Posting a run's result. The URL may hold a secret, so no message shows it."""

import hmac
import json
import os
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.client import HTTPException

from gui_importer import __version__
from gui_importer.language import tr
from gui_importer.stepping import BackOff

FIRST_WAIT = 1.0  # seconds; doubles with each retry
_LONGEST_WAIT = 30.0


@dataclass(frozen=True)
class Callback:
    """The URL to which a job posts each result."""

    url: str = field(repr=False)
    timeout: int = 10
    retries: int = 3
    secret_env: str | None = None  # the variable with the secret by which each post is signed

    def post(self, result: Mapping[str, object], should_stop: Callable[[], bool]) -> str | None:
        """Gives a sentence if it could not be delivered. It is tried once even if the program is stopping."""
        headers = {"Content-Type": "application/json", "User-Agent": f"gui-importer/{__version__}"}
        body = json.dumps(result).encode()
        if self.secret_env:
            if not (secret := os.environ.get(self.secret_env)):
                return tr("The callback was not sent: the environment variable with its secret is not set.")
            headers["X-Gui-Importer-Signature"] = "sha256=" + hmac.new(os.fsencode(secret), body, "sha256").hexdigest()
        request = urllib.request.Request(self.url, body, headers)
        waits = BackOff(FIRST_WAIT, _LONGEST_WAIT)
        for attempt in range(self.retries + 1):
            try:
                with urllib.request.build_opener(_NoRedirects).open(request, timeout=self.timeout):
                    return None
            except urllib.error.HTTPError as error:
                error.close()
                reason, passing = f"HTTP {error.code}", error.code >= 500 or error.code in (408, 429)
            except (OSError, HTTPException, ValueError) as error:
                cause = getattr(error, "reason", error)
                reason, passing = getattr(cause, "strerror", None) or type(cause).__name__, True
            if not passing or attempt == self.retries:
                break
            waits.wait(should_stop)
            if should_stop():
                break
        return tr("The callback was not delivered ({reason}).").format(reason=reason)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirected POST would arrive as a GET with no result, and pass for delivered."""

    def redirect_request(self, *arguments: object, **options: object) -> None:
        return None
