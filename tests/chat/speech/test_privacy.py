import subprocess
import sys

from tests.support.install import CHECKOUT


def test_onnxruntime_makes_no_device_id_for_its_telemetry(tmp_path):
    code = "import chat.speech, onnxruntime; onnxruntime.SessionOptions(); onnxruntime.get_available_providers()"

    subprocess.run([sys.executable, "-c", code], cwd=CHECKOUT, env={"HOME": str(tmp_path)}, check=True)

    assert list(tmp_path.rglob("*")) == []
