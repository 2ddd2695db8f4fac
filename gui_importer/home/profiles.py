"""Profiles in files, and those that are kept with the user's settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gui_importer.errors import Refused, logged
from gui_importer.files import cannot_read, home, make_home, replacing, writing
from gui_importer.language import tr
from gui_importer.mapping import Profile, fold, profile_from_toml, profile_to_toml
from gui_importer.options import profile_with
from gui_importer.sources import spans_text


@dataclass(frozen=True)
class SavedProfile:
    """A profile's file, with the headers and the table that it was made for."""

    path: Path
    profile: Profile
    headers: tuple[str, ...]
    table: str | None
    forgotten: tuple[int, ...] = ()  # on saving: the rows kept or skipped by number that no rule could stand for

    @property
    def name(self) -> str:
        return self.path.stem

    def warnings(self) -> list[str]:
        """What the user should know once it is saved."""
        text = tr("The profile keeps no row numbers, and no rule tells these rows from the others: {rows}.")
        return [text.format(rows=spans_text(self.forgotten))] if self.forgotten else []


def save_profile(
    place: Path | str, profile: Profile, headers: Sequence[str] = (), table: str | None = None
) -> SavedProfile:
    """`place` is a file or, as text, a name to keep it under. Either is replaced. Raises `Refused`."""
    path = place if isinstance(place, Path) else _folder() / f"{_file_name(place)}.toml"
    with writing(path):
        if isinstance(place, str):
            make_home(_folder().name)
        with replacing(path) as draft:
            draft.write_text(profile_to_toml(profile, headers, table), "utf-8")
    return SavedProfile(path, profile, tuple(headers), table)


def load_profile(place: Path | str) -> SavedProfile:
    """`place` is a file or, where there is no such file, a kept profile's name. Raises `Refused`."""
    path, kept = Path(place), _folder() / f"{_file_name(str(place))}.toml"
    try:
        if not path.is_file() and kept.is_file():
            path = kept
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise cannot_read(path, error) from None
    except UnicodeDecodeError:
        raise Refused(tr("The profile {file} must be saved as UTF-8.").format(file=path)) from None
    try:
        file = profile_from_toml(text)
    except Refused as refused:
        raise Refused(f"{path.name}: {refused}") from None
    return SavedProfile(path, file.profile, file.headers, file.table)


def profile_from(place: Path | str | None, given: Mapping[str, object]) -> Profile:
    """The profile at `place`, if there is one, with these options on top. Raises `Refused`."""
    return profile_with(Profile() if place is None else load_profile(place).profile, given)


def profile_place(typed: Path | str) -> Path | str:
    """What `save_profile` takes for a typed text: a file, or a name to keep the profile under."""
    path = Path(typed)
    if path.suffix.lower() == ".toml":
        return path
    if path.suffix or path.name != typed or not path.name.strip():
        raise Refused(tr("It must be a file that ends in .toml, or a plain name."), about="save_profile")
    return typed


def saved_profiles() -> list[SavedProfile]:
    """The kept profiles that can be read, the last saved first."""
    found = []
    for path in _folder().glob("*.toml"):
        with logged(Refused, OSError):
            found.append((path.stat().st_mtime_ns, load_profile(path)))
    return [saved for _, saved in sorted(found, key=lambda pair: -pair[0])]


def profiles_for(headers: Sequence[str]) -> list[SavedProfile]:
    """Those saved for the same headers, in any order unless the profile goes by position."""

    def spelt(texts: Sequence[str], profile: Profile) -> list[str]:
        folded = [fold(text) or text for text in texts]
        return folded if any(isinstance(header, int) for header, _ in profile.maps) else sorted(folded)

    kept = saved_profiles() if headers else []
    return [saved for saved in kept if spelt(saved.headers, saved.profile) == spelt(headers, saved.profile)]


def _folder() -> Path:
    return home() / "profiles"


def _file_name(name: str) -> str:
    """Without what Windows forbids in one."""
    safe = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(". ")[:60]
    return f"{safe}_" if re.fullmatch(r"(?i)|con|prn|aux|nul|(com|lpt)\d", safe) else safe
