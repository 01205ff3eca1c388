"""A copy of the project in which tests drive the real `dvc`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML

from tests.graphs import planted

ROOT = Path(__file__).parents[1]
PROJECT = ["linkcast", "stages", "datasets", "dvc.yaml", ".dvcignore", ".gitignore"]
WORDS = ["graph mining", "query plans", "neural nets", "disk storage", "web search", "logic"]


def write_links(path, seed=0):
    """A small temporal graph as a CSV with the columns source, target, year and title."""
    links = planted("temporal", n=60, links=300, seed=seed)[0].links
    rows = np.stack([links[name].to_numpy() for name in ("source", "target", "time")]).T
    lines = [f"n{u},n{v},{2000 + time},{WORDS[u % 6]}" for u, v, time in rows]
    path.write_text("\n".join(["source,target,year,title", *lines]) + "\n")


class Workspace:
    def __init__(self, folder, params, *, copy=True, path=Path(sys.executable).parent):
        self.folder, self.params = folder, params
        self.environment = os.environ | {
            "PATH": f"{path}{os.pathsep}{os.environ['PATH']}",
            "LINKCAST_CACHE": str(folder.with_name(f"{folder.name}-cache")),
            "DVC_SITE_CACHE_DIR": str(folder.with_name(f"{folder.name}-site")),
            "COLUMNS": "500",
        }
        for role in ("AUTHOR", "COMMITTER"):
            self.environment |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@localhost"}
        if not copy:
            return
        (folder / ".dvc").mkdir(parents=True)
        for name in [*PROJECT, ".dvc/config", ".dvc/.gitignore"]:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
        write_links(folder / "links.csv")
        self.write()
        self.run("git", "init", "--quiet")

    def write(self):
        YAML().dump(self.params, self.folder / "params.yaml")

    def run(self, *command, fails=False, **environment):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    def repro(self, *arguments, **environment):
        """The stages that ran, apart from the cheap ones that only keep the books."""
        self.write()
        self.output = self.run("dvc", "repro", *arguments, **environment)
        ran = set(re.findall(r"Running stage '([^']+)'", self.output))
        return {name for name in ran if not name.startswith(("check", "plan", "choose"))}

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "state")

    def contents(self):
        """The bytes of every artifact and of the metrics, without timings and links."""
        files = [*(self.folder / "artifacts").rglob("*"), *(self.folder / "reports").rglob("*.csv")]
        return {
            str(file.relative_to(self.folder)): file.read_bytes()
            for file in [*files, self.folder / "reports" / "metrics.json"]
            if file.is_file() and not file.is_symlink() and "timings" not in file.parts
        }


def small_params(**models):
    return {
        "datasets": {"g": {"source": "links.csv", "time": "year", "text": "title", "window": 1}},
        "split": {"seeds": [0], "steps": 1},
        "node2vec": {"dim": 8, "walks": 2, "length": 10},
        "text": {"max_tokens": 16},
        "models": models,
        "evaluate": {"hits": [10]},
        "predict": {"top": 3},
        "compute": {"device": "cpu", "workers": 1},
    }
