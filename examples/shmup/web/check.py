#!/usr/bin/env python3
"""Opens the built page in headless Chromium, with WebGPU and without, and writes screenshots to target/web-check.

It needs `pip install playwright pillow`, and `chromium` on the PATH or named by CHROMIUM. It needs no GPU.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from PIL import Image, ImageChops
from playwright.sync_api import Page, expect, sync_playwright

TARGET_DIRECTORY = Path(__file__).resolve().parents[3] / "target"
SOFTWARE_WEBGPU_FLAGS = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-webgpu-adapter=swiftshader",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
]
# Shader compilation is slow on a software GPU.
TIMEOUT_MS = 300_000
WAIT_FOR_FRAMES = "async count => { while (count--) await new Promise(requestAnimationFrame); }"
GET_COMPILER_MESSAGES = """async sources => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const infos = await Promise.all(sources.map(code => device.createShaderModule({ code }).getCompilationInfo()));
    return infos.map(info => info.messages.map(({ message }) => message));
}"""


@contextmanager
def open_page(url: str, flags: list[str]) -> Iterator[Page]:
    """Fails on exit if the page logged an error or a warning, which is how WebGPU reports a validation error."""
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium")) or sys.exit("found no Chromium: set CHROMIUM")
    errors: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": 480, "height": 270})
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: errors.append(line.text) if line.type in ("error", "warning") else None)
        page.goto(url)
        try:
            yield page
        finally:
            errors = [text for text in errors if text != "No available adapters."]
            assert not errors, "\n".join(errors[:10])


def take_screenshot(page: Page, name: str) -> Image.Image:
    path = TARGET_DIRECTORY / "web-check" / f"{name}.png"
    page.screenshot(path=path)
    return Image.open(path).convert("RGB")


def count_changed_pixels(first: Image.Image, second: Image.Image) -> int:
    return sum(ImageChops.difference(first, second).convert("L").histogram()[16:])


def check_game_renders(url: str) -> None:
    with open_page(url, SOFTWARE_WEBGPU_FLAGS) as page:
        expect(page.get_by_role("status")).to_be_empty(timeout=TIMEOUT_MS)
        page.evaluate(WAIT_FOR_FRAMES, 5)
        early = take_screenshot(page, "early")
        page.evaluate(WAIT_FOR_FRAMES, 25)
        page.keyboard.press("p")
        page.evaluate(WAIT_FOR_FRAMES, 3)
        paused = take_screenshot(page, "webgpu")
        page.keyboard.press("1")
        page.evaluate(WAIT_FOR_FRAMES, 3)
        without_particles = take_screenshot(page, "no-particles")
        expect(page.get_by_role("status")).to_be_empty()
        assert count_changed_pixels(early, paused) > 1000, "the image did not change between frames"
        # Below the HUD, only the particles differ.
        play_area = (0, 40, paused.width, paused.height)
        particle_pixel_count = count_changed_pixels(paused.crop(play_area), without_particles.crop(play_area))
        assert particle_pixel_count > 100, f"expected more than 100 particle pixels, got {particle_pixel_count}"


def check_every_shader_compiles(url: str) -> None:
    """The game does not use every shader, and a browser's compiler is stricter than naga."""
    directories = TARGET_DIRECTORY.glob("wasm32-unknown-unknown/release/build/sparkfield*/**/out/shaders")
    paths = sorted(max(directories, key=os.path.getmtime).rglob("*.wgsl"))
    with open_page(url, SOFTWARE_WEBGPU_FLAGS) as page:
        messages = page.evaluate(GET_COMPILER_MESSAGES, [path.read_text() for path in paths])
        assert paths and not any(messages), [pair for pair in zip(paths, messages) if pair[1]]


def check_missing_webgpu_is_reported(url: str) -> None:
    with open_page(url, ["--disable-gpu"]) as page:
        expect(page.get_by_role("status")).to_contain_text("needs WebGPU", timeout=TIMEOUT_MS)
        take_screenshot(page, "no-webgpu")


def main() -> None:
    if not (TARGET_DIRECTORY / "web/index.html").is_file():
        sys.exit("build the page first: cargo run --manifest-path examples/shmup/web/Cargo.toml")
    handler = partial(SimpleHTTPRequestHandler, directory=TARGET_DIRECTORY / "web")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        check_missing_webgpu_is_reported(url)
        check_every_shader_compiles(url)
        check_game_renders(url)
    print(f"The page works. The screenshots are in {TARGET_DIRECTORY / 'web-check'}.")


if __name__ == "__main__":
    main()
