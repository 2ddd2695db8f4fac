"""Where the frozen program starts."""

import multiprocessing
import os
import sys
from pathlib import Path

from gui_importer.__main__ import start

_TRUSTED_CERTIFICATES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")


def trust_this_system() -> None:
    """The OpenSSL that we carry looks for certificates where they were on the machine that built it."""
    if found := [name for name in _TRUSTED_CERTIFICATES if Path(name).is_file()]:
        os.environ.setdefault("SSL_CERT_FILE", found[0])


def keep_our_libraries_to_ourselves() -> None:
    """A program that we start, such as the user's editor, must load the system's. This process has read the path."""
    if sys.platform == "linux":
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that another process of ours sets it anew
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original


if __name__ == "__main__":
    multiprocessing.freeze_support()
    trust_this_system()
    keep_our_libraries_to_ourselves()
    sys.exit(start())
