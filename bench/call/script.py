"""What is said in the call benchmark. These lines were fixed before any tuning: add to them, but don't reword."""

PROJECTS = ["shop", "blog"]
AGENTS = ["Atlas", "Juno"]

VOICES = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]
HELD_OUT_VOICE = "en_US-kristin-medium"

# Doing one of these by mistake changes something.
SIDE_EFFECTS = {"start", "run", "tell", "stop", "close", "mode", "remember", "remind", "approve", "reject"}

# Text, intent, and the slots that must come out right.
COMMANDS = [
    ("Status.", "status", {}),
    ("What is Atlas doing?", "status", {"agent": "Atlas"}),
    ("What's the status of Juno?", "status", {"agent": "Juno"}),
    ("How is Juno doing?", "status", {"agent": "Juno"}),
    ("List my agents.", "status", {}),
    ("What did Atlas say?", "last_reply", {"agent": "Atlas"}),
    ("What did Juno say?", "last_reply", {"agent": "Juno"}),
    ("What did I miss?", "missed", {}),
    ("What time is it?", "time", {}),
    ("What time is it in Tokyo?", "time", {"place": "Tokyo"}),
    ("What's the date today?", "date", {}),
    ("What is twelve times seven?", "arithmetic", {"answer": "84"}),
    ("What is three plus four?", "arithmetic", {"answer": "7"}),
    ("List my conversations.", "conversations", {}),
    ("Hello.", "greeting", {}),
    ("Thank you.", "thanks", {}),
    ("Open Atlas.", "open", {"agent": "Atlas"}),
    ("Open Juno.", "open", {"agent": "Juno"}),
    ("Go back.", "back", {}),
    ("Show the changes from Atlas.", "changes", {"agent": "Atlas"}),
    ("Start an agent in shop.", "start", {"project": "shop"}),
    ("Start an agent in blog.", "start", {"project": "blog"}),
    ("Start an agent in shop and fix the login bug.", "start", {"project": "shop"}),
    ("Start an agent in blog and update the home page.", "start", {"project": "blog"}),
    ("Run git status in shop.", "run", {"project": "shop", "command": "git status"}),
    ("Run make test in blog.", "run", {"project": "blog", "command": "make test"}),
    ("Tell Atlas to run the tests.", "tell", {"agent": "Atlas"}),
    ("Tell Juno to add a search box.", "tell", {"agent": "Juno"}),
    ("Ask Atlas why the build failed.", "tell", {"agent": "Atlas"}),
    ("Ask Juno to write a summary.", "tell", {"agent": "Juno"}),
    ("Stop.", "stop", {}),
    ("Stop Atlas.", "stop", {"agent": "Atlas"}),
    ("Stop Juno.", "stop", {"agent": "Juno"}),
    ("Close Atlas.", "close", {"agent": "Atlas"}),
    ("Close Juno.", "close", {"agent": "Juno"}),
    ("Switch to quick mode.", "mode", {"mode": "quick"}),
    ("Remember that we deploy on Fridays.", "remember", {}),
    ("Remind me in ten minutes to check the build.", "remind", {}),
    ("Yes.", "approve", {}),
    ("No.", "reject", {}),
]

INSTANT = [
    "Status.",
    "What time is it?",
    "What's the date today?",
    "What is Atlas doing?",
    "What's the status of Juno?",
    "What did Atlas say?",
    "What did I miss?",
    "List my agents.",
    "What is twelve times seven?",
    "What is three plus four?",
]

QUESTIONS = [
    "Why would a database query get slower over time?",
    "How should I name a branch for a small fix?",
    "Explain the difference between a merge and a rebase.",
    "Which of my projects needs the most attention?",
    "Is it a good idea to cache the product page?",
    "Give me one tip for writing better tests.",
    "What makes a commit message useful?",
    "Should we ship this today or wait until Monday?",
    "Can you suggest a title for my next post?",
    "I wonder whether the checkout flow is too long.",
]

# The speaker stops to think at the bar.
DICTATED = [
    "Start an agent in shop and | fix the login bug.",
    "Start an agent in blog and | update the home page.",
    "Tell Atlas to run the tests and | report what fails.",
    "Tell Juno to fix the header and | commit the change.",
    "Ask Atlas to read the logs and | find the slow query.",
    "Tell Atlas to | run the tests again.",
    "Tell Juno to | add a search box.",
    "Ask Atlas to | explain the last change.",
    "Start an agent in shop to | clean up the cart code.",
    "Tell Juno to move the button to | the top of the page.",
    "Tell Atlas to fix the | broken checkout test.",
    "Tell Juno to update the | contact page.",
    "Start an agent in blog and rewrite the | about page.",
    "Ask Atlas to look at the | payment module.",
    "Start an agent in shop and remove the | old discount code.",
]

HELD_OUT_DICTATED = [
    "Tell Atlas to replace the logo with | the new one.",
    "Tell Juno to write a test for | the comment form.",
    "Ask Atlas to make a list of | the failing tests.",
    "Tell Juno to keep the layout but | change the colours.",
    "Tell Atlas to use a queue or | a background job.",
    "Start an agent in shop and add a | wish list.",
    "Tell Juno to copy the styles from | the home page.",
    "Tell Atlas to undo the change because | it broke the build.",
    "Ask Juno to review my | latest draft.",
    "Tell Atlas to fix the bug in | the payment module.",
]
