"""The disk image."""

import platform
import shutil
from pathlib import Path

from installer import notices
from installer.building import BUILD, DIST, NAME, RELEASE, draw_icon, run
from installer.freezing import FROZEN, freeze


def build(wheel: Path) -> None:
    draw_icon(FROZEN / "icon.icns", 512)
    frozen = freeze(wheel)
    volume = BUILD / "volume"
    application = volume / f"{NAME}.app"
    volume.mkdir()
    shutil.move(FROZEN / application.name, application)
    notices.write_licences(application / "Contents" / "Resources", frozen.notices)
    # The notices broke the seal. This signature names nobody, but an Arm Mac runs nothing without one.
    run("codesign", "--force", "--sign", "-", application)
    (volume / "Applications").symlink_to("/Applications")
    image = DIST / f"{RELEASE}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-volname", NAME, "-srcfolder", volume, "-format", "UDZO", image)
