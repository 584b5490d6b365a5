"""Joins the page's markup, style, modules and data into one file that can reach nothing else."""

import base64
import hashlib
import re
import string
import zlib
from collections.abc import Mapping
from importlib import resources

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+\.js)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


def bundle(parts: Mapping[str, bytes], *, is_live: bool = False) -> str:
    """Parts go in as base64, so nothing that a user wrote is ever read as markup.

    A live page may also talk to the server that it came from.
    """
    script = _script("live.js" if is_live else "main.js")
    style = _source("style.css") + (_source("live.css") if is_live else "")
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    ) + ("; connect-src 'self'" if is_live else "")
    data = "\n".join(
        f'<script type="text/plain" id="part:{name}">{_text(zlib.compress(part))}</script>'
        for name, part in parts.items()
    )
    page = string.Template(_source("page.html"))
    live = {slot: _source(f"live-{slot}.html") if is_live else "" for slot in ("hud", "actions")}
    return page.substitute(live, policy=policy, style=style, parts=data, script=script)


def _script(entry: str) -> str:
    """Each module keeps a scope of its own, and comes after those that it imports."""
    scopes: dict[str, str] = {}

    def add(name: str) -> None:
        text = _source(name)
        for _, needed in _IMPORT.findall(text):
            if needed not in scopes:
                add(needed)
        exported = ", ".join(word for _, word in _EXPORT.findall(text))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', text))
        scopes[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();\n'

    add(entry)
    return "const modules = {};\n" + "".join(scopes.values())


def _source(name: str) -> str:
    return (resources.files("vw.viewer") / "web" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{_text(hashlib.sha256(text.encode()).digest())}'"


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
