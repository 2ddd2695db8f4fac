"""What libpq knows without connecting: how it would fill in a URL, and which of its options are secret."""

from functools import cache


def settings(**given: str) -> dict[str, str]:
    """`given`, with what the service file, the PG* variables and libpq's defaults add. Empty for an unknown service."""
    from psycopg import conninfo, pq

    # libpq has no call for this. It gathers its settings and then checks them, so a bad one stops it before it dials.
    stopping = conninfo.make_conninfo("", **given, password="-", channel_binding="stop")
    attempt = pq.PGconn.connect_start(stopping.encode())
    try:
        found = {each.keyword.decode(): each.val.decode(errors="replace") for each in attempt.info if each.val}
        if found and "host" not in found and "hostaddr" not in found:
            found["host"] = attempt.host.decode()  # the socket's folder that libpq was built with
        return found
    finally:
        attempt.finish()


@cache
def secret_options() -> frozenset[str]:
    """Those that libpq marks as passwords, or as not to be shown: the keys that stand in for a password are such."""
    from psycopg import pq

    return frozenset(each.keyword.decode() for each in pq.Conninfo.parse(b"") if each.dispchar)
