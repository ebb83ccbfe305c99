from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_GET, require_POST

from chat.access import conversation_for, conversations_of, user_of
from chat.actions import rename_conversation
from chat.models import Attachment, Conversation
from chat.speech.decoding import sniff
from chat.timeline import history


def done() -> HttpResponse:
    """The result reaches the sender over the socket, as it reaches every other tab."""
    return HttpResponse(status=204)


def position(request: HttpRequest, name: str) -> int | None:
    value = request.GET.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 18 else None


@require_POST
def create(request: HttpRequest) -> HttpResponse:
    latest = conversations_of(user_of(request)).first()
    unused = latest if latest and not latest.seq and not latest.title else None
    return redirect(unused or Conversation.objects.create(owner=user_of(request)))


@require_POST
def rename(request: HttpRequest, id: UUID) -> HttpResponse:
    rename_conversation(conversation_for(user_of(request), id), request.POST.get("title", ""))
    return done()


@require_GET
def older(request: HttpRequest, id: UUID) -> HttpResponse:
    conversation = conversation_for(user_of(request), id, or_agents=True)
    page = history.page_of(conversation, before=position(request, "before"))
    return render(request, "chat/page.html", {"page": page})


@require_GET
def export(request: HttpRequest, id: UUID) -> HttpResponse:
    conversation = conversation_for(user_of(request), id, or_agents=True)
    name = f"{slugify(conversation.title) or 'conversation'}.md"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(history.as_markdown(conversation), "text/markdown; charset=utf-8", headers=headers)


@require_GET
def search(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "")
    return render(request, "chat/search.html", {"query": query, "results": history.search(user_of(request), query)})


@require_GET
def attachment(request: HttpRequest, id: UUID) -> HttpResponse:
    found = get_object_or_404(Attachment, pk=id, message__conversation__owner=user_of(request))
    # An image's type was read from its bytes. A note's is only the sender's label, and must not reach a header.
    content, is_image = bytes(found.content), str(found.id) in found.message.data.get("images", [])
    return HttpResponse(content, found.media_type if is_image else sniff(content[:64]) or "application/octet-stream")
