"""What the pages about agents and machines post."""

from chat.utils.forms import PostedForm, Text, TextList, YesOrNo


class NewAgentForm(PostedForm):
    machine = Text(strip=True)
    directory = Text(
        strip=True,
        required=True,
        error_messages={"required": "Choose a folder for the agent to work in."},
    )
    provider = Text(strip=True)
    mode = Text(strip=True)
    role = Text(strip=True)
    name = Text(strip=True)
    task = Text(strip=True)
    session_id = Text(strip=True)
    worktree = YesOrNo(yes="yes", no="no")
    approvals = YesOrNo(yes="edits", no="ask")
    conversation = Text()


class SessionsForm(PostedForm):
    machine = Text()
    provider = Text()
    directory = Text()


class RenameAgentForm(PostedForm):
    name = Text()
    title = Text()


class ConfigureAgentForm(PostedForm):
    mode = Text()
    model = Text()


class EditQueuedForm(PostedForm):
    text = Text()


class LandForm(PostedForm):
    tree = Text()


class SendBackForm(PostedForm):
    conflict = TextList(required=False)


class AddMachineForm(PostedForm):
    name = Text(strip=True)
