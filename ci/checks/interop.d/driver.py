"""Follows a plan with the official Python client, and prints a transcript.

`transcripts.py` describes both.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.session import IncomingMessage
from mcp_types.methods import MONOLITH_REQUESTS, MONOLITH_RESULTS
from pydantic import BaseModel, TypeAdapter

NOTICES = {
    "notifications/progress": "progress",
    "notifications/message": "log",
    "notifications/resources/updated": "update",
}


def record(**entry: object) -> None:
    def plain(model: BaseModel) -> object:
        return model.model_dump(mode="json", by_alias=True, exclude_none=True)

    print(json.dumps(entry, default=plain))


def connect(answers: dict[str, Any], server: list[str]) -> Client:
    async def sample(context: object, params: object) -> types.CreateMessageResult:
        record(heard="sampling", params=params)
        return types.CreateMessageResult.model_validate(answers["sampling"])

    async def elicit(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        record(heard="elicitation", params=params)
        return types.ElicitResult.model_validate(answers[params.mode])

    async def list_roots(context: object) -> types.ListRootsResult:
        record(heard="roots", params=None)
        return types.ListRootsResult.model_validate(answers["roots"])

    async def hear(message: IncomingMessage) -> None:
        if isinstance(message, Exception):
            record(heard="fault", params=repr(message))
        elif message.method in NOTICES:
            record(heard=NOTICES[message.method], params=message.params)

    first, *args = server
    return Client(
        first if first.startswith("http://") else StdioServerParameters(command=first, args=args),
        sampling_callback=sample,
        elicitation_callback=elicit,
        list_roots_callback=list_roots,
        message_handler=hear,
    )


async def send(client: Client, step: dict[str, Any]) -> object:
    method = step["method"]
    result_type: Any = MONOLITH_RESULTS[method]
    result: TypeAdapter[Any] = TypeAdapter(result_type)
    return await client.session.send_request(MONOLITH_REQUESTS[method].model_validate(step), result)


async def main(answers: str, plan: str, *server: str) -> None:
    async with connect(json.loads(Path(answers).read_bytes()), list(server)) as client:
        greeting = client.protocol_version, client.server_info, client.server_capabilities
        record(server=[*greeting, client.instructions])
        for step in json.loads(Path(plan).read_bytes()):
            if step["params"].keys() & {"task", "taskId"}:
                record(step=step, skipped="This client rejects the tasks of 2025-11-25.")
                continue
            try:
                record(step=step, result=await send(client, step))
            except MCPError as error:
                record(step=step, error=error.error)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
