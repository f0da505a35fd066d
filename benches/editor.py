"""Times the language server's diagnostics after an edit, and `imcc check` on a large model with many errors."""

import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from harness import IMCC, duration, scratch, table, time_imcc
from workloads import scatter

LINES = 5000
EDITS = 40
LARGE_STATES = 112_000
ERRORS = 1000
URI = "file:///model.imc"


def send(pipe: IO[bytes], method: str, params: object, **more: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    pipe.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    pipe.flush()


def diagnostics(pipe: IO[bytes], version: int) -> Any:
    while True:
        length = int(pipe.readline().split(b":")[1])
        pipe.readline()
        params = json.loads(pipe.read(length)).get("params", {})
        if params.get("version") == version:
            return params["diagnostics"]


def edit_times(text: str) -> list[float]:
    """From each keystroke to its diagnostics. The keystrokes spoil and mend a rule in the middle, by turns."""
    times = []
    with subprocess.Popen([IMCC, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        send(server.stdin, "initialize", {"capabilities": {}}, id=1)
        opened = {"uri": URI, "languageId": "imc", "version": 0, "text": text}
        send(server.stdin, "textDocument/didOpen", {"textDocument": opened})
        assert diagnostics(server.stdout, 0) == []
        for version in range(1, EDITS + 1):
            spoils = version % 2 == 1
            start, end = ({"line": LINES // 2, "character": column} for column in (0, int(not spoils)))
            change = {"range": {"start": start, "end": end}, "text": "x" * spoils}
            params = {"textDocument": {"uri": URI, "version": version}, "contentChanges": [change]}
            started = time.perf_counter()
            send(server.stdin, "textDocument/didChange", params)
            found = diagnostics(server.stdout, version)
            times.append(time.perf_counter() - started)
            assert len(found) == spoils
        send(server.stdin, "shutdown", None, id=2)
        send(server.stdin, "exit", None)
    return times


def with_expressions() -> str:
    """Rules that use constants and arithmetic, so that none takes the short way for plain numbers."""
    count = LINES - 3
    rules = (
        f"s({n}) -> {{ s({n + 1}): wear * {n % 7 + 1}, s({n // 2}): 0.1 ± 0.0{n % 9 + 1}, s({n}): rest }}\n"
        for n in range(1, count + 1)
    )
    head = f"const wear = [0.01, 0.02]\nstates s(n: 0..{count + 1})\ntarget goal = s(0), s({count + 1})\n"
    return head + "".join(rules)


def spoiled(model: Path) -> Path:
    """A copy with unknown states, missing colons, bounds above 1 and unclosed braces, evenly spread."""
    lines = model.read_text().splitlines(keepends=True)
    slips = [("{ s(", "{ t("), ("): [", ") ["), (", 0.", ", 2."), (" }", "")]
    for count in range(ERRORS):
        at = 2 + count * (len(lines) - 2) // ERRORS
        old, new = slips[count % len(slips)]
        lines[at] = lines[at].replace(old, new, 1)
    path = model.with_name("spoiled.imc")
    path.write_text("".join(lines))
    report = subprocess.run([IMCC, "check", path, "--format", "json"], capture_output=True, check=False).stdout
    assert len(json.loads(report)["diagnostics"]) == ERRORS
    return path


def rows(folder: Path) -> Iterator[list[str]]:
    listed = scatter(LINES + 3).write_imc(folder).read_text()
    for name, text in (("plain numbers", listed), ("expressions", with_expressions())):
        times = edit_times(text)
        task = f"diagnostics after an edit, {len(text.splitlines()):,} lines of {name}"
        yield [task, f"{len(text) / 1e6:.2f} MB", duration(statistics.median(times)), duration(max(times)), "50 ms"]
    large = spoiled(scatter(LARGE_STATES).write_imc(folder))
    seconds = [time_imcc("check", large, runs=1, status=1).seconds for _ in range(5)]
    size = f"{large.stat().st_size / 1e6:.0f} MB"
    yield [f"`check` with {ERRORS:,} errors", size, duration(statistics.median(seconds)), duration(max(seconds)), "2 s"]


def main() -> None:
    with scratch() as folder:
        table(["Task", "Size", "Median", "Slowest", "Aim"], rows(folder))


if __name__ == "__main__":
    main()
