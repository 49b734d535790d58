from pathlib import PureWindowsPath

from riskbook.book import fingerprint
from riskbook.book.fingerprint import digest

FILES = {"README.md": b"a\nb\n", "b.csv": b"1\n2\n", "a/x.py": b"\n", "a-b.py": b"\n"}


def folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def test_a_windows_checkout_has_the_same_digest(tmp_path, monkeypatch):
    expected = digest(folder(tmp_path / "linux", FILES))
    windows = folder(
        tmp_path / "windows", {name: text.replace(b"\n", b"\r\n") for name, text in FILES.items()}
    )
    assert digest(windows) == expected
    in_windows_order = [windows / name for name in sorted(FILES, key=PureWindowsPath)]
    monkeypatch.setattr(fingerprint, "files_under", lambda path: in_windows_order)
    assert digest(windows) == expected


def test_every_byte_of_a_binary_file_counts(tmp_path):
    contents = [b"\r\n", b"\n", b"\r", b"\x85", b"\xff"]
    assert len({digest(folder(tmp_path, {"x.dta": content})) for content in contents}) == len(contents)
