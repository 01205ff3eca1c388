"""Downloads, against a server on the loopback interface."""

import hashlib
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from linkcast.errors import LinkcastError
from linkcast.sources import download
from linkcast.sources.download import locate
from linkcast.sources.spec import DatasetSpec, resolve_spec
from linkcast.storage import atomic
from tests.sources.helpers import pairs, read, zip_bytes

DATA = b"a,b\nb,c\n"
CHECKSUM = f"sha256:{hashlib.sha256(DATA).hexdigest()}"
GOOD = (200, DATA, len(DATA))
CUT = (200, DATA[:4], len(DATA))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["User-Agent"]))
        status, body, length = server.answers[min(len(server.requests), len(server.answers)) - 1]
        time.sleep(server.delay)
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "RETRY_WAITS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.delay = [], [GOOD], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(server, **keys):
    return locate(DatasetSpec(source="g.yaml", url=f"{server.url}/data/g.csv", **keys))["source"]


def test_a_named_dataset_is_downloaded_once(server, write):
    named = write(f"url: {server.url}/g.csv\ndefaults: {{directed: true}}\n", "g.yaml")
    assert pairs(read(named)) == pairs(read(named)) == [("a", "b"), ("b", "c")]
    assert server.requests == [("/g.csv", "linkcast")]


def test_passing_faults_are_retried(server):
    server.answers = [(503, b"", 0), CUT, GOOD]
    assert fetch(server).read_bytes() == DATA


@pytest.mark.parametrize(
    ("answer", "checksum", "cause", "attempts"),
    [
        ((200, b"<!DOCTYPE html><p>", 18), None, "a web page", 1),
        (CUT, None, "cut off", 3),
        ((200, b"a,b\n", 4), CHECKSUM, "sha256 checksum is", 3),
        ((403, b"", 0), None, "403 Forbidden, so it may refuse scripts", 1),
    ],
)
def test_a_failure_says_how_to_go_on(server, tmp_path, answer, checksum, cause, attempts):
    server.answers = [answer]
    with pytest.raises(LinkcastError) as error:
        fetch(server, checksum=checksum)
    assert all(part in str(error.value) for part in (cause, server.url, "LINKCAST_MIRROR"))
    assert len(server.requests) == attempts and not list(tmp_path.rglob("g.csv"))


def test_a_dead_host(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(LinkcastError, match="cannot be reached"):
            locate(DatasetSpec(source=f"http://127.0.0.1:{closed.getsockname()[1]}/g.csv"))


@pytest.mark.parametrize("checksum", [None, CHECKSUM])
def test_a_corrupt_cache_entry_is_replaced(server, checksum):
    path = fetch(server, checksum=checksum)
    path.write_bytes(b"a,b\nb,x\n")
    killed = atomic(path)
    killed.__enter__().write_bytes(b"a,")
    assert fetch(server, checksum=checksum).read_bytes() == DATA
    assert not list(path.parent.glob(".partial-*"))


def test_two_processes_share_one_download(server):
    server.delay = 0.5
    code = (
        "import sys; from linkcast.sources.download import DatasetSpec, locate;"
        "print(locate(DatasetSpec(source=sys.argv[1]))['source'].read_text(), end='')"
    )
    command = [sys.executable, "-c", code, f"{server.url}/g.csv"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [process.communicate(timeout=60)[0] for process in both] == [DATA, DATA]
    assert len(server.requests) == 1


def test_a_mirror_folder_comes_first(server, write, tmp_path, monkeypatch):
    monkeypatch.setenv("LINKCAST_MIRROR", str(tmp_path))
    assert write(DATA, "g.csv") == fetch(server, checksum=CHECKSUM) and not server.requests
    write("a,b\n", "g.csv")
    with pytest.raises(LinkcastError, match=r'give it as the source: .*g\.csv", format: "csv"}'):
        fetch(server, checksum=CHECKSUM, format="csv")


def test_a_mirror_url_comes_first_and_may_lack_the_file(server, monkeypatch):
    monkeypatch.setenv("LINKCAST_MIRROR", f"{server.url}/mirror/")
    server.answers = [(404, b"", 0), GOOD]
    assert fetch(server).read_bytes() == DATA
    assert [path for path, _ in server.requests] == ["/mirror/g.csv", "/data/g.csv"]


def test_yelp_waits_for_its_terms(server):
    entry = {"source": "datasets/yelp.yaml", "url": f"{server.url}/yelp"}
    with pytest.raises(LinkcastError, match="accept_terms: true"):
        locate(resolve_spec(entry, ""))
    assert not server.requests
    assert locate(resolve_spec(entry | {"accept_terms": True}, ""))["source"].exists()


def test_links_are_pinned_whatever_their_packaging(server, write, tmp_path, monkeypatch):
    monkeypatch.setenv("LINKCAST_MIRROR", str(tmp_path))
    pin = "sha256:" + hashlib.sha256(b"1\t2\n2\t3").hexdigest()
    entry = {"url": f"{server.url}/soc-hamsterster.zip", "links_checksum": pin}
    for links, differs in (("3 2\n1 2\n2 1\n", False), ("1 2\n", True)):
        write(zip_bytes({"readme.html": links, "g.edges": links}), "soc-hamsterster.zip")
        notes = read("datasets/soc-hamsterster.yaml", **entry).notes
        assert any("differ from those" in note for note in notes) == differs


def test_a_missing_file_names_its_key(write):
    with pytest.raises(LinkcastError, match=r"no file gone\.csv in .* \(given as `nodes`\)"):
        read(write(DATA), nodes="gone.csv")
