"""The routes for lists, announcements, scheduled items and memories."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request
from starlette.responses import Response

from common.household.list_export import as_csv, as_text
from common.messages.board import Board, Lists, Memories, ReadBoard, ReadLists, ReadMemories
from common.messages.brain import Answer, Perform
from common.messages.gateway import Announce
from common.protocol import MAX_QUESTION, Arguments, Name
from common.runtime.errors import UserError
from services.gateway.alerts.actions import ActionRunner
from services.gateway.auth.errors import NotSaved
from services.gateway.http.access import AccessControl, Allow, read_json
from services.gateway.http.deps import RouteDeps


class _ActionBody(BaseModel):
    action: Name
    args: Arguments = {}
    key: Name = ""


class _Announcement(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    text: Annotated[str, Field(min_length=1, max_length=MAX_QUESTION)]
    room: Name = ""
    urgent: bool = False
    key: Name = ""


def add_routes(deps: RouteDeps, access: AccessControl) -> None:
    brain = deps.services["brain"]
    actions = ActionRunner(brain, deps.sessions.board_view)

    @access.route("POST /api/act", Allow.SIGNED_IN)
    async def act(request: Request) -> object:
        asked, device = await read_json(request, _ActionBody), access.device(request)
        action = Perform(**asked.model_dump(), by_owner=access.is_owner(request))
        return _result(await actions.perform(action, str(device.id) if device else ""))

    @access.route("POST /api/announce", Allow.SIGNED_IN)
    async def announce(request: Request) -> object:
        asked = await read_json(request, _Announcement)
        return _result(await actions.announce(Announce(**asked.model_dump())))

    async def lists(request: Request) -> Lists:
        return await brain.call(ReadLists(name=request.query_params.get("name", "")), Lists)

    @access.route("GET /api/lists", Allow.SIGNED_IN)
    async def lists_as_json(request: Request) -> object:
        return {"lists": (await lists(request)).lists}

    @access.route("GET /api/lists.txt", Allow.SIGNED_IN)
    async def lists_as_text(request: Request) -> Response:
        return _download(as_text((await lists(request)).lists), "text/plain", "lists.txt")

    @access.route("GET /api/lists.csv", Allow.SIGNED_IN)
    async def lists_as_csv(request: Request) -> Response:
        return _download(as_csv((await lists(request)).lists), "text/csv", "lists.csv")

    @access.route("GET /api/board", Allow.SIGNED_IN)
    async def board(_: Request) -> object:
        return (await brain.call(ReadBoard(), Board)).model_dump(include={"deadlines", "lists"})

    @access.route("GET /admin/api/memories", Allow.OWNER)
    async def memories(request: Request) -> object:
        search = ReadMemories(search=request.query_params.get("search", "")[:MAX_QUESTION])
        return (await brain.call(search, Memories)).model_dump(exclude={"id"})


def _result(answer: Answer) -> object:
    if not answer.ok:
        raise NotSaved(answer.problem) if answer.problem else UserError(answer.text)
    return {"text": answer.text}


def _download(content: str, media_type: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)
