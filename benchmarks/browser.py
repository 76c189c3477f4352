"""Translation in headless Chromium beside ONNX Runtime Web: t5-small in int8, greedy, in turns.

Neither gets threads, which need headers that static hosts do not send. Needs chromedriver and npm.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from workload import CACHE, MODEL, PREFIX, winomt_sentences

HERE = Path(__file__).parent
RUNTIME = "onnxruntime-web@1.31.1"


@contextmanager
def announced(command: list[Any], announcement: str) -> Iterator[tuple[int, str]]:
    """A background process's id, and the word after its announcement."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stdout or [] if announcement in line)
            yield process.pid, line.split(announcement)[1].split()[0].rstrip(".")
        finally:
            process.kill()


def call(url: str, body: Any, method: str = "POST") -> Any:
    request = urllib.request.Request(url, json.dumps(body).encode(), method=method)
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))["value"]


class Tab:
    def __init__(self, session: str, driver: int) -> None:
        self.session, self.driver = session, driver

    def run(self, expression: str, *arguments: Any) -> Any:
        return call(f"{self.session}/execute/sync", {"script": f"return {expression}", "args": arguments})

    def megabytes(self) -> tuple[float, float]:
        """The largest renderer's private memory now, and its peak with the browser's shared code."""
        found, processes = [], [self.driver]
        for process in processes:
            folder = Path(f"/proc/{process}")
            processes += [int(child) for task in folder.glob("task/*/children") for child in task.read_text().split()]
            if "--type=renderer" in (folder / "cmdline").read_text():
                status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
                now, peak = (int(status[key].split()[0]) * 1024 / 1e6 for key in ["RssAnon", "VmHWM"])
                found.append((now, peak))
        return max(found)


@contextmanager
def open_tab(url: str, *flags: str) -> Iterator[Tab]:
    with announced(["chromedriver", "--port=0"], "successfully on port ") as (driver, port):
        arguments = ["--headless", "--disable-background-networking", "--disable-component-update", *flags]
        options = {"args": arguments + ["--no-sandbox"] * (os.getuid() == 0)}
        capabilities = {"alwaysMatch": {"goog:chromeOptions": options, "timeouts": {"script": 1_800_000}}}
        sessions = f"http://127.0.0.1:{port}/session"
        session = f"{sessions}/{call(sessions, {'capabilities': capabilities})['sessionId']}"
        try:
            call(f"{session}/url", {"url": url})
            yield Tab(session, driver)
        finally:
            call(session, {}, "DELETE")


def prepare_peer() -> Path:
    folder = CACHE / "onnx"
    if not (folder / "decoder.onnx").exists():
        from onnx_export import export

        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", CACHE / "npm", RUNTIME], check=True)
        for name in ["ort.wasm.min.mjs", "ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"]:
            shutil.copy(CACHE / "npm/node_modules/onnxruntime-web/dist" / name, folder)
        export(folder)
    return folder


def compare_cpus(url: str, sentences: list[str]) -> None:
    tokenizer = Tokenizer.from_pretrained(MODEL)
    times: dict[str, list[float]] = {"first": [], "second": [], "peer": []}
    same = changed = 0
    with open_tab(url) as own, open_tab(url) as peer:
        own.run("startDoctora('cpu-worker')")
        peer.run("startPeer()")
        for sentence in sentences:
            runs = {
                "first": own.run("timed(() => doctora(arguments[0], false))", sentence),
                "second": own.run("timed(() => doctora(arguments[0], true))", sentence),
                "peer": peer.run("timed(() => peer(arguments[0]))", tokenizer.encode(PREFIX + sentence).ids),
            }
            for name, run in runs.items():
                times[name].append(run["milliseconds"])
            same += tokenizer.decode(runs["peer"]["output"]) == runs["first"]["output"]
            changed += runs["first"]["output"] != runs["second"]["output"]
        memory = own.megabytes(), peer.megabytes()
    # The first sentences load the models and let the browser optimise the code.
    first, second, other = (statistics.mean(found[3:]) for found in times.values())
    print("| | One sentence, ms | Both columns, ms | Tab's MB | Tab's peak MB |\n" + "|---" * 5 + "|")
    both = f"{first + second:.0f} ({2 * other / (first + second):.2f}×)"
    print(f"| Doctora | {first:.0f} ({other / first:.2f}×) | {both} | {memory[0][0]:.0f} | {memory[0][1]:.0f} |")
    print(f"| {RUNTIME} | {other:.0f} | {2 * other:.0f} | {memory[1][0]:.0f} | {memory[1][1]:.0f} |")
    print(f"{same} of {len(sentences)} translations are the same in both engines; the patch changes {changed}")


def count_gpu_calls(url: str, site: Path, sentences: list[str]) -> None:
    worker = site / "worker.js"
    worker.write_text((HERE / "count_gpu_calls.js").read_text() + worker.read_text())
    with open_tab(url, "--enable-unsafe-webgpu") as tab:
        tab.run("startDoctora('gpu-worker')")
        for sentence in sentences:
            for is_patched in [False, True]:
                print(tab.run("timed(() => doctora(...arguments))", sentence, is_patched), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en-de-debiased", help="en-de with an adapter for the second column")
    parser.add_argument("--doctora", default="doctora", help="the binary")
    parser.add_argument("--sentences", type=int, default=33, help="of WinoMT")
    parser.add_argument("--webgpu", action="store_true", help="count WebGPU's calls instead")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder)
        subprocess.run([options.doctora, "site", "--model", options.model, "--out", site], check=True)
        shutil.copy(HERE / "browser.js", site)
        (site / "benchmark.html").write_text('<script src="browser.js"></script>')
        with announced([options.doctora, "serve", "--site", site, "--port", "0"], "Doctora is at ") as (_, url):
            if options.webgpu:
                count_gpu_calls(f"{url}benchmark.html", site, winomt_sentences(options.sentences))
            else:
                (site / "peer").symlink_to(prepare_peer())
                compare_cpus(f"{url}benchmark.html", winomt_sentences(options.sentences))


if __name__ == "__main__":
    main()
