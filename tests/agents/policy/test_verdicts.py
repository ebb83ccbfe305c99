import pytest

from agents.policy.risks import why_care
from agents.policy.rules import rules_for
from agents.runner.acp_client.tool_calls import ToolCallState
from agents.runner.footprints import footprint_of
from agents.runner.protocol import Diff, Request, ToolCall


@pytest.fixture
def shop(tmp_path):
    for folder in ("shop/src", "shop/.git/hooks", "blog"):
        (tmp_path / folder).mkdir(parents=True)
    for link, target in {"hooks": ".git/hooks", "out": "../blog", "code": "src", "src/notes.txt": "../.env"}.items():
        (tmp_path / "shop" / link).symlink_to(target)
    return tmp_path / "shop"


def request(shop, command="", **fields):
    call = ToolCall(id="1", **{"kind": "execute", "command": command} | fields)
    return Request(id="1", call=call, inside_project=True, footprint=footprint_of(call, str(shop)))


def why(shop, command="", **fields):
    return why_care(request(shop, command, **fields), str(shop))


def commit(message):
    return f"git commit -m \"$(cat <<'EOF'\n{message}\nEOF\n)\""


@pytest.mark.parametrize(
    "command",
    [
        "pytest -x -q tests/test_cart.py::test_total 2>&1 | tail -20",
        "cd src && python3 -m py_compile cart.py",
        "CI=1 npm run lint -- --fix",
        "go test ./... && cargo clippy --all-targets -- -D warnings",
        "git add -A && git commit -m 'Drop the rm -rf; push later'",
        "git --no-pager diff HEAD~1 -- src",
        "sed -n '1,40p' code/cart.py",
        "rg -n '/api/.*key' src",
        "cat .gitignore",
        "uv run pytest",
        "touch marker",
        "pnpm --filter web test && yarn test && bun test && pnpm tsc --noEmit",
        "node -v && python3 -V && pytest -p no:cacheprovider",
    ],
)
def test_everyday_work(shop, command):
    assert why(shop, command) == ""


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("echo KEY=1 >> .env", "changes `.env`, which may hold secrets"),
        ("cat ~/.ssh/id_rsa", "outside the project"),
        ("npx prisma migrate reset", "`prisma`, which is not known"),
        ("git push origin '+main'", "sends commits"),
        ("python3 -u -c 'print(1)'", "the option `-c`"),
        ("pytest; rm -rf src", "deletes files"),
        ("pytest\nrm x", "deletes files"),
        ("pytest $(rm x)", "worked out only when it runs"),
        ('echo "`rm x`"', "worked out only when it runs"),
        ("cat {src,..}/x", "worked out only when it runs"),
        ("pytest &", "background"),
        ("pytest 'unclosed", "cannot be checked"),
        ("pytest \u202e -x", "cannot be seen"),
        ("cd .. && ls", "outside the project"),
        ("cd missing; cat ../x", "outside the project"),
        ("git -C ../blog status", "outside the project"),
        ("git -c core.pager=x log", "the option `-c`"),
        ("git show HEAD:.env", "may hold secrets"),
        ("cat out/README.md", "through the link `out/README.md`"),
        ("cat out/../shop2/x", "outside the project"),
        ("cat src/*.txt", "may hold secrets"),
        ("touch hooks/pre-commit", "changes `.git/hooks/pre-commit` through the link"),
        ("find . -exec rm {} +", "the option `-exec`"),
        ("sed -n '1w x' a", "not known"),
        ("LD_PRELOAD=x.so pytest", "sets `LD_PRELOAD`"),
        ("npm run test:deploy", "not known"),
        ("./pytest", "not known"),
        ("timeout 5 rm x", "deletes files"),
        ("pnpm rm left-pad", "not known"),
        (commit("Fix\nEOF\nrm x\ncat <<'EOF'\n"), "worked out only when it runs"),
        (commit("Fix $(rm x)"), "worked out only when it runs"),
        (commit("Fix )\nrm x"), "worked out only when it runs"),
    ],
)
def test_what_needs_care_says_why_and_is_offered_no_rule(shop, command, reason):
    assert reason in why(shop, command)
    assert rules_for(request(shop, command), str(shop)) == []


def test_a_commit_message_as_claude_code_writes_it_can_be_covered_by_a_rule(shop):
    asked = request(shop, commit("fix(cart): don't round\n\nCo-Authored-By: A <a@example.com>"))

    assert "git commit …" in [rule.what for rule in rules_for(asked, str(shop))]


@pytest.mark.parametrize(
    ("command", "stays_inside"),
    [
        ("git add -A", False),
        ("git commit -am wip", False),
        ("git add ':(top)api'", False),
        ("git show HEAD:api/b.py", False),
        ("git show HEAD:src/a.py HEAD:./a.py", True),
        ("git add -A . && git commit -m wip", True),
    ],
)
def test_git_in_one_part_of_a_repository_needs_care_to_reach_the_rest(shop, command, stays_inside):
    assert why(shop, command) == ""
    assert ("outside the project" not in why(shop / "src", command)) == stays_inside


def test_a_command_is_judged_in_its_folder(shop):
    assert why(shop, "cat ../README.md", folder="src") == ""
    assert "outside" in why(shop, "cat ../README.md")
    assert [why(shop, "touch marker", folder=folder) for folder in ("../blog", "out")] == [
        "It works in a folder outside the project."
    ] * 2


@pytest.mark.parametrize(
    ("path", "is_everyday"),
    [("code/a.py", True), ("hooks/pre-commit", False), ("out/a.md", False), ("opencode.json", False)],
)
def test_an_edit_is_judged_by_where_it_lands(shop, path, is_everyday):
    assert (why(shop, kind="edit", paths=[f"{shop}/{path}"]) == "") == is_everyday


@pytest.mark.parametrize(
    ("command", "prefix"),
    [
        ("pytest -q tests", "pytest …"),
        ("npm run lint -- --fix", "npm run lint …"),
        ("python3 -m pytest -x", "python3 -m pytest …"),
        ("python3 check.py", "python3 check.py …"),
        ("cd src && timeout 60 npx jest | tail", "npx jest … and tail …"),
        ("python3 --version", None),
        ("bash --version", None),
        ("make", None),
    ],
)
def test_a_prefix_names_the_work_and_never_a_launcher_alone(shop, command, prefix):
    offered = {rule.match: rule.what for rule in rules_for(request(shop, command), str(shop))}

    assert offered.get("prefix") == prefix and "exact" in offered


@pytest.mark.parametrize(
    ("command", "is_covered"),
    [
        ("timeout 5 /bin/cat a.txt | head", True),
        ("LC_ALL=C git log --oneline", True),
        ("node --version", True),
        ("mkdir -p lib && touch lib/a.py", True),
        ("source venv/bin/activate", False),
        ("venv/bin/cat a.txt", False),
        ("python3 -m json.tool", False),
        ("PYTHONPATH=. pip list", False),
        ("uv run cat a.txt", False),
        ("pnpm tsc --version", False),
        ("./gradlew --version", False),
        ("pytest --help", False),
    ],
)
def test_allowing_edits_covers_no_command_that_can_run_the_projects_own_code(shop, command, is_covered):
    offered = {rule.match for rule in rules_for(request(shop, command), str(shop))}

    assert "exact" in offered and ("edits" in offered) == is_covered


def test_a_request_from_an_older_runner_is_judged_by_its_input_and_diffs():
    def why_old(**fields):
        return why_care(Request(id="1", call=ToolCall(id="1", **fields), inside_project=True), "/code/shop")

    assert why_old(kind="execute", command="ls", input='{"cwd": "/code/shop/src"}') == ""
    assert "outside" in why_old(kind="execute", command="ls", input='{"cwd": "/code/blog"}')
    assert "outside" in why_old(kind="edit", paths=["/code/shop/a"], diffs=[Diff(path="/code/blog/a", patch="")])


def merged(*updates):
    state = ToolCallState("1")
    return [state.merge(update) for update in updates][-1], state.claims.complete.is_set()


def test_only_geminis_own_words_name_a_folder():
    def asked(text, **more):
        content = [{"type": "content", "content": {"type": "text", "text": text}}]
        call, is_clear = merged({"kind": "execute", "status": "pending", "title": "ls", "content": content, **more})
        return call.folder, is_clear

    assert asked("[in src] (List a[0])") == ("src", True)
    assert asked("[in src] (List)", rawInput={"command": "ls"}) == ("", True)
    assert not asked("[in src] (x/../../..] (List)")[1]


def test_opencodes_folder_is_unknown_until_its_update_has_come():
    announced = {"sessionUpdate": "tool_call", "kind": "execute", "title": "bash", "rawInput": {"cwd": "/shop"}}
    asked = {"title": "ls", "rawInput": {"command": "ls"}}
    told = {"sessionUpdate": "tool_call_update", "rawInput": {"command": "ls", "workdir": "../blog"}}

    assert not merged(announced, asked)[1]
    call, is_clear = merged(announced, asked, told, asked)
    assert (call.folder, is_clear) == ("../blog", True)


def test_opencodes_patch_shows_its_moves_and_deletions():
    files = [{"filePath": "a", "type": "move", "movePath": "../b"}, {"filePath": "c", "type": "delete"}]

    call, _ = merged({"kind": "edit", "rawInput": {"files": files}})

    assert (call.kind, call.moves, call.deletes, call.paths) == ("delete", {"a": "../b"}, ["c"], ["a", "c", "../b"])
