"""Whether Gemini CLI may trust a project, from the user's settings and answers."""

import json

import pytest

from agents.runner.protocol import Checkout
from agents.runner.providers.gemini import TRUST, Trust


@pytest.fixture
def trust_in(tmp_path):
    (tmp_path / ".gemini").mkdir()

    def trust_in(folder, checkout=None, **env):
        scratch = {"HOME": str(tmp_path), "GEMINI_CLI_SYSTEM_SETTINGS_PATH": str(tmp_path / "system.json")}
        return Trust(tmp_path, scratch | env, tmp_path / folder, checkout)

    return trust_in


@pytest.mark.parametrize(("is_trusted", "value"), [(True, "true"), (False, "false")])
def test_an_answer_holds_for_the_project_and_its_worktrees_and_for_no_other(tmp_path, trust_in, is_trusted, value):
    checkout = Checkout(id="one", repository=str(tmp_path / "shop"), worktree=str(tmp_path / "one"))
    assert trust_in("shop").verdict() is None

    trust_in("one/src", checkout).remember(is_trusted=is_trusted)

    assert trust_in("shop").variables() == trust_in("one", checkout).variables() == {TRUST: value}
    assert trust_in("blog").variables() == {}


def test_geminis_longest_rule_wins_and_outranks_our_answer(tmp_path, trust_in):
    rules = {f"{tmp_path}/work/a": "TRUST_PARENT", f"{tmp_path}/work/theirs": "DO_NOT_TRUST"}
    (tmp_path / ".gemini/trustedFolders.json").write_text(f"// Mine\n{json.dumps(rules)}")
    trust_in("work/theirs").remember(is_trusted=True)

    verdicts = [trust_in(folder).verdict() for folder in ("work/shop", "work/theirs", "workshop")]

    assert verdicts == [True, False, None]


def test_nothing_is_asked_where_the_user_has_turned_trust_off_or_set_it(tmp_path, trust_in):
    assert trust_in("shop", **{TRUST: "false"}).verdict() is False

    (tmp_path / ".gemini/settings.json").write_text('{"security": {"folderTrust": {"enabled": false}}}')

    assert trust_in("shop").verdict() is True
    assert trust_in("shop", GEMINI_RESTRICTED_MODE="true").verdict() is False


@pytest.mark.parametrize("content", [b"{broken", b"[]", b"\xff\xfe", b'{"work": "TRUST_FOLDER"}'])
def test_rules_that_cannot_be_read_trust_nothing(tmp_path, trust_in, content):
    (tmp_path / ".gemini/trustedFolders.json").write_bytes(content)

    assert trust_in("work").verdict() is None
