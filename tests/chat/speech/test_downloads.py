import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from chat.speech.config import SpeechConfig
from chat.speech.downloads import voice_file

FILE = bytes(range(256)) * 100
# In a process of its own, as the hub's client reads its address once.
FETCH = """
import sys, pathlib
from chat.speech.config import SpeechConfig, SpeechError
from chat.speech.downloads import fetch_voice
try:
    fetch_voice(SpeechConfig(pathlib.Path(sys.argv[1])), print)
except SpeechError as error:
    sys.exit(str(error))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in (("X-Repo-Commit", "a" * 40), ("ETag", '"one"'), ("Content-Length", len(FILE))):
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        if self.server.cuts == 0:
            return self.send_error(404)
        self.do_HEAD()
        self.wfile.write(FILE if self.server.cuts is None else FILE[: len(FILE) // 2])
        self.server.cuts = self.server.cuts and 0
        return None

    def log_message(self, *args):
        pass


def test_a_download_that_is_cut_off_says_what_to_do_leaves_no_half_model_and_works_next_time(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HOME": str(tmp_path)}

        def fetch(cuts):
            hub.cuts = cuts
            return subprocess.run([sys.executable, "-c", FETCH, tmp_path], env=env, capture_output=True, text=True)

        cut = fetch(cuts=1)
        assert cut.returncode == 1 and "then start again" in cut.stderr
        assert not voice_file(SpeechConfig(tmp_path)).exists()

        assert fetch(cuts=None).returncode == 0
        assert voice_file(SpeechConfig(tmp_path)).read_bytes() == FILE
        hub.shutdown()
