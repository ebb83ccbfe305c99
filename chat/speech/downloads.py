"""Where the speech models live, and getting them there."""

import hashlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from chat.speech.config import SpeechConfig, SpeechError
from chat.speech.conversion import convert_whisper

Progress = Callable[[str], None]

VOICES = "rhasspy/piper-voices"
VOICE_NAME = re.compile(
    r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>\w+)-(?P<quality>\w+)",
)
WHISPER_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v\d)?(-turbo)?")
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
WHISPER_FILES = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "model.safetensors",
    "model-*.safetensors",
    "model.bin",
    "vocabulary.*",
]


def models_ready(config: SpeechConfig) -> bool:
    return _whisper_ready(config) and _voice_ready(config)


def fetch_models(config: SpeechConfig, progress: Progress) -> None:
    fetch_whisper(config, progress)
    fetch_voice(config, progress)


def whisper_folder(config: SpeechConfig) -> Path:
    """The CTranslate2 model, whether or not it is there yet."""
    name = config.whisper
    folder = _own_whisper(config)
    if folder:
        if (folder / "model.bin").is_file():
            return folder
        # Weights that are replaced in place must be converted again.
        stamps = sorted(file.stat().st_mtime_ns for file in folder.glob("*.safetensors"))
        name = hashlib.sha256(f"{folder.resolve()}{stamps}".encode()).hexdigest()[:16]
    return config.cache / "speech" / f"whisper-{name.replace('/', '--')}"


def voice_file(config: SpeechConfig) -> Path:
    """The Piper voice, whether or not it is there yet."""
    if config.voice.endswith(".onnx"):
        return Path(config.voice).expanduser()
    return config.cache / "speech" / f"piper-{config.voice}" / f"{config.voice}.onnx"


def fetch_whisper(config: SpeechConfig, progress: Progress) -> None:
    if _whisper_ready(config):
        return
    own = _own_whisper(config)
    if own and not any(own.glob("model*.safetensors")):
        raise SpeechError(
            f"{own} holds no Whisper model: it needs model.safetensors or CTranslate2's model.bin.",
        )
    if not (own or WHISPER_SIZE.fullmatch(config.whisper) or HUB_ID.fullmatch(config.whisper)):
        raise SpeechError(
            f"There is no Whisper model “{config.whisper}”. "
            "Choose a size such as base or small, a Hugging Face id, or a folder that exists.",
        )

    def build(scratch: Path) -> Path:
        source = own
        if source is None:
            progress(f"Downloading Whisper {config.whisper}")
            repository = config.whisper if "/" in config.whisper else f"openai/whisper-{config.whisper}"
            source = _download(repository, WHISPER_FILES, scratch / "download")
        if (source / "model.bin").is_file():
            return source
        progress(f"Converting Whisper {config.whisper}")
        convert_whisper(source, scratch / "converted")
        return scratch / "converted"

    _install(whisper_folder(config), f"Whisper {config.whisper}", build)


def fetch_voice(config: SpeechConfig, progress: Progress) -> None:
    if _voice_ready(config):
        return
    name = VOICE_NAME.fullmatch(config.voice)
    if name is None:
        raise SpeechError(
            f"There is no voice “{config.voice}”. Choose a Piper voice such as en_US-ljspeech-medium, "
            "or an .onnx file that has its .onnx.json beside it.",
        )

    def build(scratch: Path) -> Path:
        from huggingface_hub import hf_hub_download

        progress(f"Downloading the voice {config.voice}")
        folder = name.expand(r"\g<language>/\g<locale>/\g<speaker>/\g<quality>")
        for ending in (".onnx.json", ".onnx"):
            hf_hub_download(VOICES, f"{folder}/{config.voice}{ending}", local_dir=scratch)
        return scratch / folder

    _install(voice_file(config).parent, f"the voice {config.voice}", build)


def _own_whisper(config: SpeechConfig) -> Path | None:
    folder = Path(config.whisper).expanduser()
    may_be_path = config.whisper and not WHISPER_SIZE.fullmatch(config.whisper)
    return folder if may_be_path and folder.is_dir() else None


def _whisper_ready(config: SpeechConfig) -> bool:
    return bool(config.stt_url) or (whisper_folder(config) / "model.bin").is_file()


def _voice_ready(config: SpeechConfig) -> bool:
    file = voice_file(config)
    return bool(config.tts_url) or (file.is_file() and Path(f"{file}.json").is_file())


def _download(repository: str, patterns: list[str], folder: Path) -> Path:
    from huggingface_hub import snapshot_download

    snapshot_download(repository, allow_patterns=patterns, local_dir=folder)
    # When the hub cannot be reached, the client returns whatever an earlier attempt left in the
    # folder.
    needed = ["config.json", "tokenizer.json", "model*"]
    if (folder / "model.bin").exists():
        needed.append("vocabulary.*")
    for pattern in needed:
        if not any(folder.glob(pattern)):
            raise FileNotFoundError(f"{pattern} is missing")
    return folder


def _install(target: Path, label: str, build: Callable[[Path], Path]) -> None:
    """Build beside the target, then rename, so that a model is either whole or absent."""
    scratch = Path(f"{target}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if _is_whole(target):
                return
            built = build(scratch)
            shutil.rmtree(target, ignore_errors=True)
            built.rename(target)
            shutil.rmtree(scratch, ignore_errors=True)
    except Exception as error:
        first_line, _, _ = str(error).strip().partition("\n")
        reason = first_line.rstrip(".") or type(error).__name__
        raise SpeechError(
            f"Could not get {label} ({reason}). Check the name, the connection to huggingface.co "
            f"and the free space in {target.parent}, then start again.",
        ) from error


def _is_whole(folder: Path) -> bool:
    is_whisper = (folder / "model.bin").is_file()
    is_voice = any(folder.glob("*.onnx")) and any(folder.glob("*.onnx.json"))
    return is_whisper or is_voice
