"""`user_path.py add|remove FOLDER` edits the user's PATH. NSIS's own strings would cut a long one short."""

import sys


def edited(path: str, action: str, folder: str) -> str:
    others = [entry for entry in path.split(";") if entry and entry.rstrip("\\").lower() != folder.lower()]
    return ";".join([*others, folder] if action == "add" else others)


if __name__ == "__main__" and sys.platform == "win32":
    import winreg

    with winreg.CreateKeyEx(winreg.HKEY_CURRENT_USER, "Environment", access=winreg.KEY_READ | winreg.KEY_WRITE) as key:
        try:
            before, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            before, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, edited(before, *sys.argv[1:]))
