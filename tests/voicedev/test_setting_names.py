"""A setting that would have no effect is not passed over in silence."""

WARNINGS = {
    "VOICEDEV_ROOT=/secret": "VOICEDEV_ROOT is not a setting, and is ignored. Did you mean VOICEDEV_ROOTS?",
    "export voicedev_model_key=secret": "Did you mean VOICEDEV_MODEL_KEY?",
    "VOICE_DEV_WHISPER = 'secret'": "Did you mean VOICEDEV_WHISPER?",
    "openai_api_key=secret": "Did you mean OPENAI_API_KEY?",
    "VOICEDEV_TOKEN:secret==": "Did you mean VOICEDEV_TOKEN?",
    "VOICEDEV_HOME=/secret": "It is read only from the environment.",
}


def test_each_ignored_line_is_named_without_its_value_and_stdout_stays_clean(own_stack):
    file = own_stack.home / ".env"
    file.write_bytes("\r\n\r\n".join(["# mine", *WARNINGS]).encode("utf-8-sig"))

    result = own_stack.run("token")

    assert result.returncode == 0 and len(result.stdout.split()) == 1
    assert "secret" not in result.stderr
    for index, (line, ending) in enumerate(zip(result.stderr.splitlines(), WARNINGS.values(), strict=True)):
        assert line.startswith(f"Warning: {file}, line {3 + 2 * index}: ") and line.endswith(ending)


def test_real_names_comments_and_other_programs_names_get_no_warning(own_stack):
    lines = ["VOICEDEV_ROOTS=/tmp", "# VOICEDEV_ROOT=/tmp", "OPENAI_API_KEY=", "DATABASE_URL=theirs"]
    (own_stack.home / ".env").write_text("\n".join([*lines, f"VOICEDEV_HOME={own_stack.home}"]))

    assert own_stack.run("token").stderr == ""


def test_a_misspelt_name_in_the_environment_is_named_too(own_stack):
    result = own_stack.run("runner", "--hub", own_stack.url, "--name", "laptop", env={"VOICEDEV_TOKN": "secret"})

    assert result.stderr.startswith("Warning: In the environment, VOICEDEV_TOKN is not a setting")
    assert "secret" not in result.stderr


def test_up_warns_once_and_starts(own_stack):
    (own_stack.home / ".env").write_text("VOICEDEV_ROOT=/tmp\n")

    assert own_stack.start().output.count("line 1: VOICEDEV_ROOT is not a setting") == 1
