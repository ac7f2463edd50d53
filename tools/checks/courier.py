"""Unpacks a harness inside the sandbox, and calls it. Sent there as text, with the harness's modules."""

import json
import sys
import types

PACKAGE = "ripieno_checks"


def deliver(modules: dict[str, str], function: str, *arguments: object) -> str:
    """Call a function of the last module. The reply is JSON, with what it `returned` or a `defect`."""
    sys.modules[PACKAGE] = types.ModuleType(PACKAGE)
    loaded: list[types.ModuleType] = []
    for name, text in modules.items():
        module = sys.modules[f"{PACKAGE}.{name}"] = types.ModuleType(f"{PACKAGE}.{name}")
        module.__package__ = PACKAGE
        exec(compile(text, f"<{name}>", "exec"), vars(module))
        loaded.append(module)
    try:
        reply = {"returned": getattr(loaded[-1], function)(*arguments)}
    except sys.modules[f"{PACKAGE}.defects"].BrokenCheckError as error:
        reply = {"defect": str(error)}
    return json.dumps(reply, ensure_ascii=False)
