import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from chat.runtime import embeddings
from chat.runtime.embeddings import TOKENIZER, WEIGHTS, embed


class Hub:
    """Serves the copy that the tests have, once `failures` are used up."""

    def __init__(self, copy):
        self.copy = copy
        self.failures = 0
        self.served = []

    def download(self, repository, name, *, local_dir):
        if self.failures:
            self.failures -= 1
            raise ConnectionError("no network")
        self.served.append(name)
        (local_dir / name).parent.mkdir(exist_ok=True)
        shutil.copy(self.copy / name, local_dir / name)


@pytest.fixture
def hub(settings, monkeypatch, tmp_path):
    """With an empty cache folder."""
    made = Hub(embeddings.folder())
    settings.CACHE = tmp_path / "cache"
    monkeypatch.setattr("huggingface_hub.hf_hub_download", made.download)
    return made


def prepare():
    """Whether it went on to what needs the model."""
    went_on = []
    embeddings.prepare(then=lambda: went_on.append(True)).join()
    return bool(went_on)


def test_sentences_that_mean_the_same_are_close_and_others_are_not():
    said = embed("Is the build finished?")

    assert said @ said == pytest.approx(1, abs=1e-4)
    assert said @ embed("Has compiling completed yet?") > 0.5
    assert said @ embed("My cat likes fish") < 0.2


@pytest.mark.parametrize("text", ["", "\x00", "\ud800", "你好 🙂", "word " * 100_000], ids=range(5))
def test_any_text_has_a_vector(text):
    assert embed(text).shape == (384,)


def test_there_are_no_vectors_until_the_model_has_arrived(hub):
    assert embed("Hello") is None

    assert prepare()

    assert embed("Hello") is not None


def test_a_failed_download_is_tried_again_less_and_less_often(hub, monkeypatch, caplog):
    pauses = []
    monkeypatch.setattr(embeddings, "sleep", pauses.append)
    hub.failures = 9

    assert prepare()

    assert pauses == [5, 10, 20, 40, 80, 160, 320, 600, 600]
    assert "tried again in 5 s: no network" in caplog.text


def test_those_who_fetch_at_once_download_each_file_once(hub):
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda _: embeddings.fetch(), range(3)))

    assert hub.served == [WEIGHTS, TOKENIZER]


def test_nothing_is_downloaded_when_it_is_off(hub, without_meaning, caplog):
    assert not prepare()

    assert (embed("Hello"), hub.served, caplog.text) == (None, [], "")


def test_a_folder_of_the_users_own_is_used_and_never_filled(hub, settings, tmp_path, caplog):
    settings.MEANING = str(tmp_path / "typo")
    assert not prepare()
    assert "which lacks" in caplog.text

    settings.MEANING = str(hub.copy)
    assert prepare()
    assert hub.served == []


def test_a_damaged_model_is_reported_once_and_gives_no_vectors(hub, caplog):
    embeddings.fetch()
    (embeddings.folder() / WEIGHTS).write_text("ruined")

    assert [embed("Hello"), embed("Again")] == [None, None]
    assert caplog.text.count("could not be loaded") == 1
