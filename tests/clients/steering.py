"""How each real agent is started and its tools are called, and a model that follows a script."""

import json
from dataclasses import dataclass, field

from support.model import Say
from support.proxy import TERSEWIRE

PROMPT = "Make the tests pass."


def patch(path, old, new):
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"


def sed(path, old, new):
    return f"sed -i 's/{old}/{new}/' {path}"


def fenced(command):
    return f"THOUGHT: Next.\n\n```mswea_bash_command\n{command}\n```"


def own_key(provider, url, model):
    names = ("PROVIDER_TYPE", "PROVIDER_BASE_URL", "PROVIDER_API_KEY", "MODEL")
    return {f"COPILOT_{name}": value for name, value in zip(names, (provider, url, "sk-dummy", model), strict=True)}


def script_call(tool, argument):
    return "exec", f"text(await tools.{tool}({json.dumps(argument)}));"


@dataclass
class Client:
    """A call is a tool's name and its arguments or, for an agent without tools, the text of a reply."""

    command: list
    variables: dict
    shell: object
    edit: object
    read: object = None
    with_mcp: list = field(default_factory=list)  # more arguments, or
    mcp_variables: dict = field(default_factory=dict)
    last_call: object = None  # by which the model says that it has finished

    @property
    def has_tools(self):
        return not isinstance(self.shell(""), str)

    def result(self, seen):
        """Of the last call."""
        return seen.results[-1] if self.has_tools else seen.history[-1].text


ANTHROPIC_KEY = {"ANTHROPIC_API_KEY": "sk-ant-dummy"}
CLAUDE = {
    "command": ["claude", "-p", PROMPT, "--allowedTools", "Bash", "Read", "Edit", "mcp__tersewire"],
    "shell": lambda command: ("Bash", {"command": command}),
    "read": lambda path: ("Read", {"file_path": path}),
    "edit": lambda path, old, new: ("Edit", {"file_path": path, "old_string": old, "new_string": new}),
    "with_mcp": ["--mcp-config", json.dumps({"mcpServers": {"tersewire": {"command": TERSEWIRE, "args": ["mcp"]}}})],
}
CODEX = ["codex", "exec", "-s", "danger-full-access", PROMPT]
CODEX_SCRIPTS = {
    "command": CODEX,
    "variables": {"CODEX_API_KEY": "sk-dummy"},
    "shell": lambda command: script_call("exec_command", {"cmd": command}),
    "edit": lambda *change: script_call("apply_patch", patch(*change)),
}
COPILOT = {
    "command": ["copilot", "--allow-all", "-p", PROMPT],
    "shell": lambda command: ("bash", {"command": command, "description": "Run it.", "initial_wait": 120}),
    "read": lambda path: ("view", {"path": path}),
    "edit": lambda path, old, new: ("edit", {"path": path, "old_str": old, "new_str": new}),
}
AIDER = [
    *("aider", "--model", "claude-sonnet-4-5", "app.py"),
    *("--yes-always", "--no-auto-commits", "--no-auto-lint", "--no-analytics", "--no-check-update"),
    *("--no-show-release-notes", "--no-fancy-input", "--no-pretty", "--map-tokens", "0"),
]
MINI = ["mini", "--yolo", "--exit-immediately", "-m", "anthropic/claude-sonnet-4-5", "-t", PROMPT]
# Its own sums fail with some versions of LiteLLM.
MINI_VARIABLES = {**ANTHROPIC_KEY, "MSWEA_CONFIGURED": "1", "MSWEA_COST_TRACKING": "ignore_errors"}
MINI_SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
CLIENTS = {
    "claude": Client(variables=ANTHROPIC_KEY, **CLAUDE),
    "claude-deltas": Client(variables={**ANTHROPIC_KEY, "CLAUDE_CODE_TETHER_LIVE": "1"}, **CLAUDE),
    "claude-login-gzip": Client(
        variables={"CLAUDE_CODE_OAUTH_TOKEN": "sk-ant-oat01-dummy", "CLAUDE_CODE_GZIP_REQUEST_BODIES": "1"}, **CLAUDE
    ),
    "codex": Client(**CODEX_SCRIPTS),
    "codex-http": Client(**CODEX_SCRIPTS),
    "codex-gpt-5.5": Client(
        [*CODEX, "-m", "gpt-5.5"],
        {"CODEX_API_KEY": "sk-dummy"},
        shell=lambda command: ("exec_command", {"cmd": command}),
        edit=lambda *change: ("apply_patch", patch(*change)),
    ),
    "gemini": Client(
        ["gemini", "--skip-trust", "--yolo", "-m", "gemini-3.8-flash", "-p", PROMPT],
        {"GEMINI_API_KEY": "dummy"},
        shell=lambda command: ("run_shell_command", {"command": command}),
        read=lambda path: ("read_file", {"file_path": path}),
        edit=lambda path, old, new: (
            "replace",
            {"file_path": path, "old_string": old, "new_string": new, "instruction": "Subtract."},
        ),
    ),
    "opencode": Client(
        ["opencode", "run", "-m", "anthropic/claude-sonnet-4-5", PROMPT],
        ANTHROPIC_KEY,
        shell=lambda command: ("bash", {"command": command}),
        read=lambda path: ("read", {"filePath": path}),
        edit=lambda path, old, new: ("edit", {"filePath": path, "oldString": old, "newString": new}),
        mcp_variables={
            "OPENCODE_CONFIG_CONTENT": json.dumps(
                {"mcp": {"tersewire": {"type": "local", "command": [TERSEWIRE, "mcp"]}}}
            )
        },
    ),
    "cline": Client(
        ["cline", "-P", "anthropic", "-m", "claude-sonnet-4-6", PROMPT],
        ANTHROPIC_KEY,
        shell=lambda command: ("run_commands", {"commands": [command]}),
        read=lambda path: ("read_files", {"files": [{"path": path}]}),
        edit=lambda path, old, new: ("editor", {"path": path, "old_text": old, "new_text": new}),
        last_call=("submit_and_exit", {"summary": "The work is done.", "verified": True}),
    ),
    "pi": Client(
        ["pi", "--model", "anthropic/claude-sonnet-4-6", "-p", PROMPT],
        ANTHROPIC_KEY,
        shell=lambda command: ("bash", {"command": command}),
        read=lambda path: ("read", {"path": path}),
        edit=lambda path, old, new: ("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}),
    ),
    "qwen": Client(
        ["qwen", "--yolo", "-m", "qwen3-coder-plus", PROMPT],
        {
            "OPENAI_API_KEY": "sk-dummy",
            "OPENAI_MODEL": "qwen3-coder-plus",
            "OPENAI_BASE_URL": "https://dashscope.aliyuncs.com/compatible-mode/v1",
        },
        # On a busy machine it loses the output of a command that ends at once.
        shell=lambda command: ("run_shell_command", {"command": f"{command} && sleep 1"}),
        read=lambda path: ("read_file", {"file_path": path}),
        edit=lambda path, old, new: ("edit", {"file_path": path, "old_string": old, "new_string": new}),
    ),
    "copilot": Client(variables=own_key("anthropic", "https://api.anthropic.com", "claude-sonnet-4-6"), **COPILOT),
    "copilot-openai": Client(variables=own_key("openai", "https://api.openai.com/v1", "gpt-4.1"), **COPILOT),
    "mini": Client(
        MINI,
        MINI_VARIABLES,
        shell=lambda command: ("bash", {"command": command}),
        edit=lambda *change: ("bash", {"command": sed(*change)}),
        last_call=("bash", {"command": MINI_SUBMIT}),
    ),
    "mini-text": Client(
        [*MINI, "-c", "mini_textbased.yaml", "--model-class", "litellm_textbased"],
        MINI_VARIABLES,
        shell=fenced,
        edit=lambda *change: fenced(sed(*change)),
        last_call=fenced(MINI_SUBMIT),
    ),
}


def follow(provider, client, steps):
    """`steps` yields each call of the model, and is sent the request that holds its result.

    Gives the requests of the agent's turns, and the steps' failures. Both fill up as the agent runs.
    """
    turns, failures = [], []

    def say(call):
        return Say(call) if isinstance(call, str) else Say("Next.", [call], thinks=True)

    def model(seen):
        if seen.body.get("generate") is False or (client.has_tools and not seen.tools):  # a warm-up, or a title
            return Say("Bug" * (not seen.tools))
        turns.append(seen)
        try:
            return say(steps.send(seen if len(turns) > 1 else None))
        except StopIteration:
            pass
        except Exception as error:
            failures.append(error)
        return say(client.last_call or "Done.")

    provider.otherwise = model
    return turns, failures
