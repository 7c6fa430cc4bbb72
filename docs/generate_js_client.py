"""Makes the JavaScript client's reference page from the declarations that TypeScript emits for it."""

import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent

_INTRODUCTION = """\
# The JavaScript client

All that `croupier-client` exports. [Its README](../clients/js/README.md) says how to install and use it,
and [Types](api/types.md) describes `View`, `Command` and the API's other shapes. `make docs` generates this
page from the package's declarations."""

_COMMENT = r"(?:/\*\*(?P<comment>(?:(?!\*/).)*)\*/\s*)?"
_DECLARATION = re.compile(
    _COMMENT + r"^export (?:declare )?(?P<kind>class|type|function|const) (?P<name>\w+)"
    r"(?:(?: =| extends \w+)? \{\n(?P<body>.*?)^\}|(?P<rest>[^\n]*(?:\n[ }][^\n]*)*);$)",
    re.DOTALL | re.MULTILINE,
)
_MEMBER = re.compile(_COMMENT + r"^    (?P<code>\w[^\n]*(?:\n    [ }][^\n]*)*);$", re.DOTALL | re.MULTILINE)


def page() -> str:
    modules = _declarations()
    index = modules["index"]
    types = re.findall(r'(?m)^export type (\w+)(?:<.*>)? = import\("\./(.*)\.js"\)\.(\w+)', index)
    exports = [
        *(
            (name, module, name)
            for name, module in re.findall(r'export \{ (\w+) \} from "\./(.*)\.js"', index)
        ),
        *((name, module, original) for name, module, original in types if module != "types"),
    ]
    found = [(name, _declaration(modules[module], original)) for name, module, original in exports]
    order = ["class", "function", "const", "type"]
    found.sort(key=lambda one: order.index(one[1]["kind"]))
    return "\n\n".join([_INTRODUCTION, *(_section(name, declared) for name, declared in found)]) + "\n"


def _declarations() -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["node", "node_modules/typescript/bin/tsc", "--project", "clients/js", "--outDir", folder]
        subprocess.run(command, cwd=ROOT, check=True)
        return {
            path.relative_to(folder).as_posix().removesuffix(".d.ts"): path.read_text("utf-8")
            for path in Path(folder).rglob("*.d.ts")
        }


def _declaration(module: str, name: str) -> re.Match[str]:
    return next(found for found in _DECLARATION.finditer(module) if found["name"] == name)


def _section(name: str, declared: re.Match[str]) -> str:
    parts = [f"## {name}", "" if declared["kind"] == "type" else _words(declared["comment"])]
    if declared["body"] is None:
        code = _one_line(f"{declared['kind']} {name}{declared['rest']}")
        parts.append(f"```ts\n{code}\n```")
    else:
        members = _MEMBER.finditer(declared["body"])
        rows = (_row(member) for member in members if not member["code"].startswith("set "))
        parts.append("\n".join(["| member | meaning |", "|---|---|", *rows]))
    return "\n\n".join(filter(None, parts))


def _row(member: re.Match[str]) -> str:
    cells = f"`{_one_line(member['code'])}`", _words(member["comment"])
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _words(comment: str | None) -> str:
    """A comment's sentences, up to its first tag."""
    return " ".join(re.sub(r"(?m)^\s*\*", "", comment or "").partition("@")[0].split())


def _one_line(code: str) -> str:
    code = re.sub(r'import\("[^"]*"\)\.', "", code)
    return " ".join(code.split()).replace("; }", " }")
