# mypy: disable-error-code="import-not-found,import-untyped,misc"
"""The three hooks that config.yaml names. The lab fills in the placeholders."""

import hmac
import json
from pathlib import Path
from typing import Any

from fastapi import HTTPException
from jsonschema import Draft202012Validator
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.integrations.custom_logger import CustomLogger
from litellm.proxy._types import UserAPIKeyAuth
from litellm.types.guardrails import GuardrailEventHooks

PRIVATE = Path("{private}")
ENVIRONMENT: str = "{environment}"
TOKEN = (PRIVATE / "token").read_bytes()
SCHEMAS = json.loads((PRIVATE / "allowed-tools.json").read_text())
MAX_ROWS = 100

if ENVIRONMENT != "staging":
    del SCHEMAS["filesystem.write"]


async def authenticate(request: Any, api_key: str) -> UserAPIKeyAuth:
    if not hmac.compare_digest(api_key.encode(), TOKEN):
        raise HTTPException(401, "Unknown key")
    return UserAPIKeyAuth(api_key=api_key, user_id="support-bot")


class ArgumentRules(CustomGuardrail):
    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: Any, data: dict[str, Any], call_type: str
    ) -> dict[str, Any]:
        is_due = self.should_run_guardrail(data, GuardrailEventHooks.pre_mcp_call)
        if not is_due or call_type != "call_mcp_tool":
            return data
        name, arguments = data["mcp_tool_name"], data["mcp_arguments"]
        if not Draft202012Validator(SCHEMAS.get(name, False)).is_valid(arguments):
            raise HTTPException(403, "The policy does not allow these arguments")
        limit = arguments.get("limit")
        if name == "db.query" and not (type(limit) is int and 1 <= limit <= MAX_ROWS):
            data["modified_arguments"] = {**arguments, "limit": MAX_ROWS}
        return data


class CallLog(CustomLogger):
    """Writes its standard logging payload to a file, where its own integrations need a service."""

    async def async_log_success_event(self, kwargs: dict[str, Any], *_: Any, **__: Any) -> None:
        with (PRIVATE / "calls.log").open("a") as file:
            print(json.dumps(kwargs.get("standard_logging_object"), default=str), file=file)

    async_log_failure_event = async_log_success_event


call_log = CallLog()
