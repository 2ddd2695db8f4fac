"""The portable archive and the Debian package."""

import platform
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from gui_importer import __version__
from installer import notices
from installer.bootstrap import say
from installer.building import BUILD, DIST, FILES, ICON, NAME, RELEASE, SUMMARY, draw_icon, remove, run
from installer.freezing import FROZEN, freeze

_INSIDE = "_internal"
_PYTHON = re.compile(r"lib-dynload/|\.cpython-|^lib(python|mpdec)")
# The archive carries these too, since a distribution may lack them or name them otherwise. The .deb depends on them,
# and so gets their security updates. All others must be the desktop's own, to suit its fonts, keyboard and graphics.
_PORTABLE = re.compile(
    r"lib(ssl|crypto|sqlite3|ffi|bz2|lzma|expat|uuid|xcb-(cursor|icccm|image|keysyms|render-util|util))\."
)


def build(wheel: Path) -> None:
    frozen = freeze(wheel)
    program = FROZEN / NAME
    portable = {name: path for name, path in frozen.borrowed.items() if _PORTABLE.match(name)}
    for name in frozen.borrowed.keys() - portable:
        if _PYTHON.search(name):  # one built from source has all its debugging symbols
            run("strip", "--strip-debug", program / _INSIDE / name)
        else:
            remove(program / _INSIDE / name)
    has_dpkg = bool(shutil.which("dpkg-shlibdeps"))
    notices.write_licences(program, [*frozen.notices, *(_debian_notices(portable.values()) if has_dpkg else ())])
    _open_to_all(program)
    with tarfile.open(DIST / f"{RELEASE}-linux-{platform.machine()}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(program, NAME, filter=_owned_by_root)
    if has_dpkg:
        remove(*(program / _INSIDE / name for name in portable))
        _build_deb(program)
    else:
        say("No .deb was built: that needs Debian or one of its relatives.")


def _owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "root", "root"
    return entry


def _debian_notices(libraries: Iterable[Path]) -> Iterator[notices.Notice]:
    # By the end of the path, since dpkg may know /usr/lib as /lib. It fails for those that are not its own.
    patterns = [f"*/{path.parent.name}/{path.name}" for path in map(Path.resolve, libraries)]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        yield package, notices.read(Path("/usr/share/doc", package, "copyright"))


def _open_to_all(folder: Path) -> None:
    """Whatever the builder's umask."""
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() or path.stat().st_mode & 0o100 else 0o644)


def _build_deb(program: Path) -> None:
    root = BUILD / "debian" / NAME  # where dpkg-shlibdeps expects it
    share = root / "usr" / "share"
    home = root / "opt" / NAME
    shutil.copytree(program, home, symlinks=True)
    for source, target in (
        (FILES / f"{NAME}.desktop", share / "applications" / f"{NAME}.desktop"),
        (ICON, share / "icons" / "hicolor" / "scalable" / "apps" / ICON.name),
        (home / "LICENSE.txt", share / "doc" / NAME / "copyright"),
    ):
        target.parent.mkdir(parents=True)
        shutil.copyfile(source, target)
    draw_icon(share / "icons" / "hicolor" / "256x256" / "apps" / f"{NAME}.png")
    (share / "doc" / NAME / notices.NOTICES).symlink_to(f"/opt/{NAME}/{notices.NOTICES}")
    (root / "usr" / "bin").mkdir()
    (root / "usr" / "bin" / NAME).symlink_to(f"/opt/{NAME}/{NAME}")
    (root / "DEBIAN").mkdir()

    files = [path for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
    architecture = run("dpkg", "--print-architecture").strip()
    control = notices.read(FILES / "control").format(
        version=__version__,
        architecture=architecture,
        size=sum(path.stat().st_size for path in files) // 1024,
        libraries=_needed_packages(files),
        summary=SUMMARY,
    )
    (root / "DEBIAN" / "control").write_text(control, encoding="utf-8")
    _open_to_all(root)
    package = DIST / f"{NAME}_{__version__}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z10", "--build", root, package)


def _needed_packages(files: list[Path]) -> str:
    """Those that hold the libraries which the files link to and we do not carry, each with its least version."""
    binaries = [path for path in files if ".so" in path.suffixes or path.name == NAME]
    (BUILD / "debian" / "control").write_text(f"Source: {NAME}\n\nPackage: {NAME}\nArchitecture: any\n", "utf-8")
    ours = sorted({f"-l{path.parent}" for path in binaries if path.name.startswith("lib")})
    line = run("dpkg-shlibdeps", "-O", "--warnings=0", "--ignore-missing-info", *ours, *binaries, folder=BUILD)
    return line.strip().removeprefix("shlibs:Depends=")
