"""Runs Python in the product's own Django, for what no user can do, such as making a row an hour old.

Each line of input is a JSON string of code. Its variable `result` is printed as JSON.
"""

import json
import os
import sys

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "voicedev.settings"
    import django

    django.setup()
    from django.apps import apps

    for line in sys.stdin:
        names = {model.__name__: model for model in reversed(apps.get_models())}  # ours outrank Django's
        exec(json.loads(line), names)
        print(json.dumps(names.get("result"), default=str), flush=True)
