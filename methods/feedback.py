"""What a model is told of a program's run and of a check's verdict."""

from ..state.result import Step


def program_report(run: Step) -> str:
    output, answer = run.get("output", "").strip(), run.get("answer")
    lines = [f"The program printed:\n{output}"] if output else []
    if run["text"]:
        lines.append(f"The program failed:\n{run['text']}")
    elif answer is None:
        lines.append("The program ran, but printed nothing and did not set `ans`.")
    elif answer != output:
        lines.append(f"The program's result:\n{answer}")
    return "\n".join(lines)


def check_report(check: Step) -> str:
    if check.get("passed"):
        return "That answer passed the check."
    return f"That answer was checked and rejected: {check['text']}"
