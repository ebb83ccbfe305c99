from celery import Celery
from django.conf import settings

app = Celery("voicedev", fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL.replace("unix://", "redis+socket://", 1),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"max_retries": 0, "global_keyprefix": "voicedev."},
    task_ignore_result=True,
    # Acknowledging late would run a long turn twice. What the broker loses, a sweep asks for again.
    task_acks_late=False,
    worker_disable_prefetch=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
app.set_default()
