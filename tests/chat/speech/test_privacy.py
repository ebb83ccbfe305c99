import subprocess
import sys

import pytest

from tests.support.install import CHECKOUT


@pytest.mark.parametrize("user_of_it", ["chat.speech", "chat.runtime.embeddings"])
def test_onnxruntime_makes_no_device_id_for_its_telemetry(tmp_path, user_of_it):
    code = f"import {user_of_it}, onnxruntime; onnxruntime.SessionOptions(); onnxruntime.get_available_providers()"

    subprocess.run([sys.executable, "-c", code], cwd=CHECKOUT, env={"HOME": str(tmp_path)}, check=True)

    assert list(tmp_path.rglob("*")) == []
