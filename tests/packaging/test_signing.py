"""The order and the conditions of signing. The tools themselves are Apple's and Microsoft's."""

import json
import subprocess

import pytest


@pytest.fixture
def ran(script, monkeypatch):
    signing, commands = script("bundling.signing"), []
    monkeypatch.setattr(signing, "need", str)
    monkeypatch.setattr(signing, "run", lambda *words: commands.append(list(map(str, words))))
    for name in ("MACOS_SIGNING_IDENTITY", "APPLE_API_KEY_FILE", "WINDOWS_CERTIFICATE_SHA1"):
        monkeypatch.delenv(name, raising=False)
    return commands


def test_without_credentials_nothing_is_sent_anywhere(script, ran, tmp_path):
    signing = script("bundling.signing")
    signing.sign_for_windows(tmp_path / "setup.exe")
    signing.sign_and_notarise_image(tmp_path / "image.dmg")
    signing.sign_app(tmp_path, tmp_path)
    assert {tuple(words[:4]) for words in ran[:-1]} == {("codesign", "--force", "--sign", "-")}
    assert not any("--timestamp" in words for words in ran)
    assert ran[-1] == ["codesign", "--verify", "--strict", str(tmp_path)]


def test_all_code_in_the_app_is_signed_before_the_app(script, ran, tmp_path, monkeypatch):
    monkeypatch.setenv("MACOS_SIGNING_IDENTITY", "Developer ID Application")
    (folder := tmp_path / "Contents/Resources/python/bin").mkdir(parents=True)
    uv, qt = folder / "uv", folder.with_name("QtCore")
    for file, start in {uv: "cffaedfe", qt: "cafebabe", folder / "os.py": "696d706f"}.items():
        file.write_bytes(bytes.fromhex(start))
    script("bundling.signing").sign_app(tmp_path, tmp_path)
    libraries, programs, _ = ran
    hardened = ["--timestamp", "--options", "runtime"]
    entitled = ["--entitlements", str(tmp_path / "entitlements.plist")]
    assert libraries[4:] == [*hardened, str(qt)]
    assert programs[4:] == [*hardened, *entitled, str(uv), str(tmp_path)]


@pytest.mark.parametrize("status", ["Accepted", "Invalid"])
def test_only_an_accepted_image_is_released(script, ran, tmp_path, monkeypatch, status):
    for name in ("KEY_FILE", "KEY_ID", "ISSUER"):
        monkeypatch.setenv(f"APPLE_API_{name}", "given")
    monkeypatch.setenv("MACOS_SIGNING_IDENTITY", "Developer ID Application")
    verdict = json.dumps({"id": "1", "status": status})
    monkeypatch.setattr(subprocess, "check_output", lambda command: verdict)
    notarise = script("bundling.signing").sign_and_notarise_image
    if status == "Accepted":
        notarise(tmp_path)
    else:
        with pytest.raises(SystemExit, match="did not notarise"):
            notarise(tmp_path)
    assert (ran[-1][1] == "stapler") is (status == "Accepted")
