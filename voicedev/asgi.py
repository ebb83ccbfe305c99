import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "voicedev.settings"
http = get_asgi_application()

from chat.engines import speech  # noqa: E402 (these need Django set up)
from voicedev import sockets  # noqa: E402

speech.load()
application = ProtocolTypeRouter({"http": http, "websocket": sockets.application})
