"""What a model is told of a program's run and of a check's verdict."""

from ..state.steps import CheckResult, ProgramRun


def program_report(run: ProgramRun) -> str:
    output, answer = run["output"].strip(), run["answer"]
    lines = [f"The program printed:\n{output}"] if output else []
    if run["text"]:
        lines.append(f"The program failed:\n{run['text']}")
    elif answer is None and "wrote" not in run:
        lines.append("The program ran, but printed nothing and did not set `ans`.")
    elif answer not in (None, output):
        lines.append(f"The program's result:\n{answer}")
    lines += [doubt["text"] for doubt in run.get("doubts", ()) if doubt["kind"] == "input"]
    if "wrote" in run:
        lines.append(f"The program wrote these files, which the user is given: {', '.join(run['wrote'])}")
    return "\n".join(lines)


def check_report(check: CheckResult) -> str:
    if check["passed"]:
        return "That answer passed the check."
    return f"That answer was checked and rejected: {check['text']}"
