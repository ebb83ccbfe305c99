"""The project in which agents fix a bug, and the script by which the model has them do it."""

from tests.support.stand_ins.model import Step, edit, read, shell

BUG, FIX = '    return password == "admin"', "    return password == PASSWORDS.get(user)"
FILES = {
    "login.py": f'PASSWORDS = {{"demo": "hunter2"}}\n\n\ndef login(user, password):\n{BUG}\n',
    "check.py": 'from login import login\n\nassert login("demo", "hunter2")\nopen("checked", "w")\nprint("1 passed")\n',
    "slow.py": 'import os, time\n\nopen("slow.pid", "w").write(f"{os.getpid()}\\n")\ntime.sleep(300)\n',
}
DONE = "Login now checks the stored password, and the check passes."


def teach(model, shop):
    steps = (
        Step("I'll read the file first.", [read(shop / "login.py")]),
        Step(
            "The password is hard-coded, so I'll compare it with the stored one.", [edit(shop / "login.py", BUG, FIX)]
        ),
        Step("Now the check.", [shell("python3 check.py")]),
        Step(DONE),
    )
    model.on("fix the log", *steps)  # however Whisper spells the rest
    model.on("run the slow job", Step("Starting it.", [shell("python3 slow.py")]), Step("It ended."))
    model.on("say banana", Step("Banana."))


def is_fixed(shop):
    return FIX in (shop / "login.py").read_text()
