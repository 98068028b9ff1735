"""The pages in apps/, beside the npm packages that they need, in the user's cache."""

import filecmp
import hashlib
import shutil
import subprocess
from pathlib import Path

import filelock
from huggingface_hub import hf_hub_download

from gpulens._site.cache import cache_folder

APPS = Path(__file__).with_name("apps")
LEFTOVERS = shutil.ignore_patterns("node_modules")
MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "onnx/model.onnx")


def install_apps(source: Path = APPS) -> Path:
    """Returns the folder to serve. The packages are fetched once for each set of versions."""
    pins = hashlib.sha256((source / "package.json").read_bytes()).hexdigest()
    folder = cache_folder() / f"test-apps-{pins[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder / "install.lock"):
        shutil.copytree(source, folder, ignore=LEFTOVERS, copy_function=update, dirs_exist_ok=True)
        finished = folder / "node_modules" / ".finished"
        if not finished.exists():
            npm = shutil.which("npm")
            assert npm, "These tests fetch three.js and other engines with npm. Install Node.js."
            options = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run([npm, "install", *options], cwd=folder, check=True)
            finished.touch()
    return folder


def update(source: str | Path, copy: str | Path) -> None:
    """Leaves an equal file alone, since another process of the test run may be serving it."""
    if not (Path(copy).exists() and filecmp.cmp(source, copy, shallow=False)):
        shutil.copyfile(source, copy)


def install_minilm(apps: Path) -> Path:
    """Puts the model where minilm/index.html looks for it, and returns that page's folder."""
    folder = apps / "models" / MINILM
    with filelock.FileLock(apps / "install.lock"):
        for name in MINILM_FILES:
            if not (folder / name).exists():
                hf_hub_download(MINILM, name, local_dir=folder)
    return apps / "minilm"
