"""The four real agents, installed from npm.

Their settings only point them at the scripted model and keep them off the network: others would hide what users meet.
"""

import json
import platform
import shutil
import subprocess
import sys

from filelock import FileLock

from agents.runner.providers.versions import TESTED
from tests.support.cache import CACHE

PACKAGES = [*map(str, TESTED.values()), "axe-core@4"]
MODULES = CACHE / "npm" / "node_modules"
NAMES = ["opencode", "claude", "codex", "gemini"]


def install():
    """False if there is no npm."""
    done = MODULES.parent / "installed"
    MODULES.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "npm.lock"):
        if not (done.exists() and done.read_text() == " ".join(PACKAGES)):
            if not shutil.which("npm"):
                return False
            subprocess.run(
                ["npm", "install", "--prefix", MODULES.parent, "--ignore-scripts", "--no-audit", *PACKAGES], check=True
            )
            done.write_text(" ".join(PACKAGES))
    return True


def providers(url, home):
    """Entries for providers.toml. Writes the agents' own settings into the scratch home."""
    return {
        "opencode": _opencode(url),
        "claude": _claude(url),
        "codex": _codex(url, home),
        "gemini": _gemini(url, home),
    }


def _opencode(url):
    models = {"scripted": {"limit": {"context": 200_000, "output": 8000}}, "other": {}}
    local = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": models,
    }
    config = {"provider": {"local": local}, "enabled_providers": ["local"], "autoupdate": False, "share": "disabled"}
    config |= dict.fromkeys(("model", "small_model"), "local/scripted")
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")
    env = {f"OPENCODE_DISABLE_{feature}": "1" for feature in off}
    env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true", "npm_config_registry": url}
    chip = "x64" if platform.machine() == "x86_64" else "arm64"
    return {"command": [str(MODULES / f"opencode-{sys.platform}-{chip}/bin/opencode"), "acp"], "env": env}


def _claude(url):
    off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL")
    off += ("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER")
    env = dict.fromkeys(off, "1") | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
    return {"command": [str(MODULES / ".bin/claude-agent-acp")], "env": env}


def _codex(url, home):
    settings = {
        "model": "scripted",
        "model_provider": "local",
        "model_providers.local.name": "local",
        "model_providers.local.base_url": f"{url}/v1",
        "model_providers.local.wire_api": "responses",
        "model_providers.local.env_key": "LOCAL_API_KEY",
        "chatgpt_base_url": url,
    }
    off = ("check_for_update_on_startup", "analytics.enabled", "feedback.enabled")
    settings |= dict.fromkeys((*off, "features.plugins", "features.remote_plugin", "features.apps"), False)
    _write(home / ".codex/config.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    return {"command": [str(MODULES / ".bin/codex-acp")], "env": {"LOCAL_API_KEY": "dummy"}}


def _gemini(url, home):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": dict.fromkeys(("enableAutoUpdate", "enableAutoUpdateNotification"), False),
        "telemetry": {"enabled": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    _write(home / ".gemini/settings.json", json.dumps(settings))
    # The user's own answer about their projects. It covers neither our worktrees nor our empty folder.
    _write(home / ".gemini/trustedFolders.json", json.dumps({str(home): "TRUST_FOLDER"}))
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "METADATA_SERVER_DETECTION": "none"}
    return {"command": [str(MODULES / ".bin/gemini"), "--acp"], "env": env}


def _write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
