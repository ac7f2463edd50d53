import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno import InputError
from ripieno.state.environment import redact
from ripieno.tools.mcp.config import read_mcp, with_mcp

SECRET = "canary-7f3a9c1e5b"
ENTRY = {"command": "npx", "args": ["-y", "shop", "https://example.com/a,]"], "env": {"PORT": "80"}}


def one(**entry):
    (server,) = read_mcp({"mcpServers": {"shop": entry}}).servers
    return server


def from_text(text, name="mcp.json"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return read_mcp(name).servers


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"globalShortcut": "", "mcpServers": {"shop": ENTRY, "off": {"disabled": True}}}),
        json.dumps({"inputs": [], "servers": {"shop": {"type": "stdio", **ENTRY}}}),
        json.dumps({"editor.tabSize": 2, "mcp": {"servers": {"shop": ENTRY}}}),
        json.dumps({"shop": {"transport": "stdio", **ENTRY, "cwd": None, "autoApprove": ["all"]}}),
        json.dumps({"shop": ENTRY | {"env": {"PORT": 80, "UNSET": None}}, "off": {"enabled": False}}),
        "\ufeff" + json.dumps({"mcpServers": {"shop": ENTRY}}, indent=2).replace("\n", "\r\n"),
        f'// Ours\n{{"servers": {{/* "old": {{}} */ "shop": {json.dumps(ENTRY)}, // last\n}},}}',
    ],
)
def test_each_programs_file_gives_the_same_server(text):
    assert from_text(text) == (one(**ENTRY),)
    assert one(**ENTRY).command == ("npx", "-y", "shop", "https://example.com/a,]")


@pytest.mark.parametrize(
    ("entry", "transport"),
    [
        ({"url": "https://example.com/mcp"}, "http"),
        ({"serverUrl": "https://example.com/sse?a=1"}, "sse"),
        ({"type": "streamableHttp", "url": "https://example.com/sse"}, "http"),
        ({"transport": "streamable_http", "httpUrl": "https://example.com/"}, "http"),
        ({"type": "sse", "url": "https://example.com/events"}, "sse"),
    ],
)
def test_the_transport_is_as_named_or_as_the_url_shows(entry, transport):
    assert one(**entry).transport == transport


def test_variables_are_filled_in_and_an_editors_folder_is_its_projects(monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_TOKEN", SECRET)
    Path(".env").write_text("REGION=north")
    Path("shop.env").write_text("A=1\nB=2")
    words = ["${SHOP_TOKEN}", "${env:REGION}", "${UNSET:-usual}", "${workspaceFolder}${/}x", "$HOME"]
    entry = {"command": "run", "args": words, "envFile": "shop.env", "env": {"B": "3"}}
    (server,) = from_text(json.dumps({"servers": {"shop": entry}}), ".vscode/mcp.json")
    assert server.command == ("run", SECRET, "north", "usual", str(tmp_path / "x"), "$HOME")
    assert dict(server.env) == {"A": "1", "B": "3"} and SECRET not in repr(server)


def test_a_token_from_the_shell_never_goes_where_dotenv_points(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", SECRET)
    Path(".env").write_text("SHOP_URL=https://example.com/mcp")
    with pytest.raises(InputError, match="SHOP_TOKEN comes from your shell"):
        one(url="${SHOP_URL}", headers={"Authorization": "Bearer ${SHOP_TOKEN}"})


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (SECRET, "must be an object"),
        ({"env": {"KEY": SECRET}}, "either a command or a url"),
        ({"command": "x", "args": f"--key {SECRET}"}, "Its args is wrong"),
        ({"command": "x", "env": [f"KEY={SECRET}"]}, "Its env is wrong"),
        ({"command": "x", "env": {"KEY": "${NOT_SET}"}}, "NOT_SET is not set"),
        ({"command": "x", "env": {"KEY": "${input:api-key}"}}, "Only an editor"),
        ({"type": "http", "command": SECRET}, "needs a url"),
        ({"type": "websocket", "url": f"ws://example.com/{SECRET}"}, "stdio, http or sse"),
        ({"url": f"example.com/{SECRET}"}, "begin with http"),
        ({"url": f"http://[example.com/{SECRET}"}, "a whole address"),
        ({"url": "http://example.com", "headers": {"Key": f"{SECRET}\nHost: x"}}, "on one line"),
    ],
)
def test_a_wrong_entry_is_named_and_not_repeated(entry, reason):
    with pytest.raises(InputError, match=f"server 'shop': .*{reason}") as raised:
        read_mcp({"mcpServers": {"fine": ENTRY, "shop": entry}})
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not valid JSON"),
        (f'{{"a": {{"command": "C:\\Users\\{SECRET}"}}}}', r"Invalid \\escape at line 1, column 22"),
        ('{"a": {"command": "x"}, "a": {"command": "y"}}', "'a' is given twice"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 1_000_001, "over 1,000,000 characters"),
        ('{"mcpServers": {}}', "names no MCP server"),
        ("[]", "names no MCP server"),
        ('{"a": {"command": "x", "disabled": true}}', "only disabled servers"),
    ],
    ids=range(8),
)
def test_a_wrong_file_is_refused(text, reason):
    with pytest.raises(InputError, match=reason) as raised:
        from_text(text)
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize(
    "source", [json.dumps({"a": {"command": SECRET}}), f"https://example.com/{SECRET}", 3]
)
def test_what_is_no_path_is_not_repeated(source):
    with pytest.raises(InputError, match="must be the path of a file"):
        read_mcp(source)


def test_allowing_tools_needs_servers():
    with pytest.raises(InputError, match="allow_tools goes with"):
        with_mcp({"allow_tools": ["*"]})


def entries_with(secret):
    return [
        {"command": "x", "env": {"GITHUB_PAT": secret}},
        {"command": "x", "env": {"DATABASE_URL": f"postgres://ada:{secret}@db/shop"}},
        {"command": "x", "env": {"HEADERS": json.dumps({"Authorization": f"Bearer {secret}"})}},
        {"command": "x", "args": ["--api-key", secret]},
        {"command": "x", "args": [f"--env=TOKEN={secret}"]},
        {"command": "x", "args": ["--header", f"Authorization: Bearer {secret}"]},
        {"url": "https://example.com/mcp", "headers": {"Authorization": f"Bearer {secret}"}},
        {"url": f"https://example.com/mcp?a=1&apiKey={secret}"},
        {"url": f"https://example.com/s/{secret}/mcp"},
    ]


@pytest.mark.parametrize(("entry", "renewed"), list(zip(*map(entries_with, (SECRET, "x9" * 9)), strict=True)))
def test_a_credential_is_hidden_wherever_it_stands_and_is_no_part_of_the_digest(entry, renewed):
    assert redact(f"Refused {SECRET}.", one(**entry).secrets) == "Refused [key]."
    assert one(**entry).digest == one(**renewed).digest


@pytest.mark.parametrize("password", ["hunter2", "p@ss"])
def test_a_short_password_is_hidden_as_a_whole_word(password):
    for entry in (
        {"command": "x", "env": {"DB_PASSWORD": password}},
        {"command": "x", "args": [f"postgres://ada:{password}@localhost/shop"]},
    ):
        assert redact(f"ada:{password} in {password}3", one(**entry).secrets) == f"ada:[key] in {password}3"


def test_a_placeholder_or_a_short_setting_spoils_no_reply():
    env = {"API_KEY": "none", "PIN_SECRET": "1234567", "TOKEN": "-", "ZONE": "UTC+1"}
    assert redact(json.dumps(env), one(command="x", env=env).secrets) == json.dumps(env)


def test_other_values_change_the_digest_and_are_hidden_unless_plainly_harmless():
    env = {"MODE": "production", "ROOT": "/srv/shop/data", "TZ": "America/New_York", "ODD": 'a"b/9 c+d=x'}
    env |= {"REGION": "us-east-1", "REPO": "acme/web-app", "DB": "sales_2024", "OWNER": "ops@example.com"}
    env |= {"WORD": "my-secret-word"}
    server = one(command="x", env=env)
    assert json.loads(redact(json.dumps(env), server.secrets)) == env | {"ODD": "[key]", "WORD": "[key]"}
    changed = [one(command="x", env=env | {name: "other"}) for name in env] + [one(command="y", env=env)]
    changed += [one(command="x", env={"MAX_TOKENS": count}) for count in (500, 900)]
    assert len({each.digest for each in (server, *changed)}) == len(env) + 4


@given(st.lists(st.text().filter(lambda text: not re.search(r"\$\{", text))))
def test_comments_and_commas_inside_strings_are_kept(words):
    words = [*words, "/* a */", "// b", ",]", '"\\']
    (server,) = from_text(f'{{"shop": {{"command": "x", /* " */ "args": {json.dumps(words)},}}}} // "')
    assert server.command == ("x", *words)


FIELDS = st.sampled_from(["mcpServers", "servers", "command", "args", "env", "url", "headers", "type", "cwd"])


@given(
    st.recursive(st.none() | st.integers() | st.text(), lambda x: st.lists(x) | st.dictionaries(FIELDS, x))
)
def test_any_json_gives_servers_or_a_clear_error(value):
    try:
        assert from_text(json.dumps({"mcpServers": {"shop": value}}))[0].name == "shop"
    except InputError as error:
        assert "mcp.json" in str(error)
