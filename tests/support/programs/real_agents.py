"""The four real agents, installed from npm and pointed at the scripted model. None is told to ask: that is our job."""

import json
import platform
import shutil
import subprocess
import sys

from filelock import FileLock

from tests.support.cache import CACHE

PACKAGES = [
    "opencode-ai@1.19.5",
    "@agentclientprotocol/claude-agent-acp@0.101.0",
    "@agentclientprotocol/codex-acp@2.13.0",
    "@google/gemini-cli@0.72.0",
    "axe-core@4",
]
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
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")
    env = {f"OPENCODE_DISABLE_{feature}": "1" for feature in off} | {"OPENCODE_PURE": "1"}
    env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true", "npm_config_registry": url}
    chip = "x64" if platform.machine() == "x86_64" else "arm64"
    return {"command": [str(MODULES / f"opencode-{sys.platform}-{chip}/bin/opencode"), "acp"], "env": env}


def _claude(url):
    off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL")
    off += ("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER", "NO_BROWSER")
    env = dict.fromkeys(off, "1") | {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "ENABLE_TOOL_SEARCH": "false",
    }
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
        "web_search": "disabled",
    }
    off = ("check_for_update_on_startup", "analytics.enabled", "feedback.enabled")
    settings |= dict.fromkeys((*off, "features.plugins", "features.remote_plugin", "features.apps"), False)
    _write(home / ".codex/config.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    return {"command": [str(MODULES / ".bin/codex-acp")], "env": {"LOCAL_API_KEY": "dummy", "NO_BROWSER": "1"}}


def _gemini(url, home):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": dict.fromkeys(("enableAutoUpdate", "enableAutoUpdateNotification"), False),
        "model": {"disableLoopDetection": True},  # after 30 steps it asks the model for a verdict, without streaming
        "telemetry": {"enabled": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    _write(home / ".gemini/settings.json", json.dumps(settings))
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "GEMINI_MODEL": "gemini-2.5-pro"}
    env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "METADATA_SERVER_DETECTION": "none", "NO_BROWSER": "1"}
    return {"command": [str(MODULES / ".bin/gemini"), "--acp"], "env": env}


def _write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
