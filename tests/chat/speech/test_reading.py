import pytest

from chat.speech.reading import speakable, speakable_command


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("## Result\n\n- **Fixed** the _bug_\n- [x] Added a test 🎉", "Result. Fixed the bug. Added a test"),
        ("See [the guide](https://example.com/a) or https://example.com/b?c=1.", "See the guide or a link."),
        ("I changed `/home/ann/shop/src/login.py:42`.", "I changed login dot py."),
        (r"It is in C:\Users\ann\notes.txt now.", "It is in notes dot txt now."),
        ("Commit 3f9a2bc is in.", "Commit an ID is in."),
        ("Agent 123e4567-e89b-12d3-a456-426614174000 failed.", "Agent an ID failed."),
        ("Call `check_password()` first.", "Call check password first."),
        ("Use `rows.map((row) => row[0])` here.", "Use the code in the chat here."),
        ("Run:\n\n```sh\nrm -rf build\n```", "Run: The code is in the chat."),
        ("| Name | State |\n|---|---|\n| Atlas | idle |", "Name, State. Atlas, idle"),
        ("<b>Done</b><!-- secret -->", "Done"),
        ("12 * 7 is 84.", "12 times 7 is 84."),
        ("---", ""),
    ],
)
def test_markdown_code_ids_and_paths_are_not_read_raw(written, read):
    assert speakable(written) == read


@pytest.mark.parametrize("text", ["It is 3:45 PM on 12/25/2026.", "That is -4, or 1234567.5.", "It's 20°, up 5%."])
def test_plain_prose_is_left_alone(text):
    assert speakable(text) == text


@pytest.mark.parametrize(
    ("command", "read"),
    [
        ("rm -Rf /tmp", "rm, dash capital R f, slash tmp"),
        ("rm -Rf / tmp", "rm, dash capital R f, slash, tmp"),
        ("cat a.sh | sh", "cat, a dot sh, pipe, sh"),
        ("ls\nreboot", "ls, new line, reboot"),
        ("l\u200bs", "l zero width space s"),
    ],
)
def test_every_character_of_a_command_is_heard(command, read):
    assert speakable_command(command) == read
