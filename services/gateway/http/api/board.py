"""The routes for lists, announcements, deadlines and memories."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from common.household.list_export import as_csv, as_text
from common.messages.board import Board, Lists, Memories, ReadBoard, ReadLists, ReadMemories
from common.messages.brain import Answer, Perform
from common.messages.gateway import Announce
from common.protocol import MAX_QUESTION, Arguments, Name
from common.runtime.errors import UserError
from services.gateway.alerts.actions import ActionRunner
from services.gateway.auth.refusals import NotSaved
from services.gateway.http.access import Access, Who, read
from services.gateway.http.deps import RouteDeps


class _Act(BaseModel):
    action: Name
    args: Arguments = {}
    key: Name = ""


class _Announcement(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    text: Annotated[str, Field(min_length=1, max_length=MAX_QUESTION)]
    room: Name = ""
    urgent: bool = False
    key: Name = ""


def routes(parts: RouteDeps, access: Access) -> list[Route]:
    brain = parts.services["brain"]
    desk = ActionRunner(brain, parts.sessions.board_view)

    async def act(request: Request) -> object:
        asked, device = await read(request, _Act), access.device(request)
        touch = Perform(**asked.model_dump(), by_owner=access.is_owner(request))
        return _done(await desk.perform(touch, str(device.id) if device else ""))

    async def announce(request: Request) -> object:
        asked = await read(request, _Announcement)
        return _done(await desk.announce(Announce(**asked.model_dump())))

    async def lists(request: Request) -> Lists:
        return await brain.call(ReadLists(name=request.query_params.get("name", "")), Lists)

    async def lists_as_json(request: Request) -> object:
        return {"lists": (await lists(request)).lists}

    async def lists_as_text(request: Request) -> Response:
        return _download(as_text((await lists(request)).lists), "text/plain", "lists.txt")

    async def lists_as_csv(request: Request) -> Response:
        return _download(as_csv((await lists(request)).lists), "text/csv", "lists.csv")

    async def board(_: Request) -> object:
        return (await brain.call(ReadBoard(), Board)).model_dump(include={"deadlines", "lists"})

    async def memories(request: Request) -> object:
        search = ReadMemories(search=request.query_params.get("search", "")[:MAX_QUESTION])
        return (await brain.call(search, Memories)).model_dump(exclude={"id"})

    return [
        access.route("POST /api/act", Who.MEMBER, act),
        access.route("POST /api/announce", Who.MEMBER, announce),
        access.route("GET /api/board", Who.MEMBER, board),
        access.route("GET /api/lists", Who.MEMBER, lists_as_json),
        access.route("GET /api/lists.txt", Who.MEMBER, lists_as_text),
        access.route("GET /api/lists.csv", Who.MEMBER, lists_as_csv),
        access.route("GET /admin/api/memories", Who.OWNER, memories),
    ]


def _done(answer: Answer) -> object:
    if not answer.ok:
        raise NotSaved(answer.problem) if answer.problem else UserError(answer.text)
    return {"text": answer.text}


def _download(content: str, media_type: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)
