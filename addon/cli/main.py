"""The `tersewire` command. Each verb is a module beside this one, imported only when it is used."""

from importlib import import_module

import click

from tersewire import UserError, __version__, system

VERBS = {
    "run": "Run an agent through the proxy and print the spend and the saving.",
    "install": "Send your agents through the proxy whenever you start them.",
    "uninstall": "Undo that, and keep your data.",
    "serve": "Run the proxy in the foreground.",
    "demo": "Show the saving on a sample conversation, with no key or network.",
    "compress": "Show what one output becomes.",
    "replay": "Work out what recorded conversations would have saved.",
    "stats": "Show the spend, a plan's limits and the saving so far.",
    "status": "Print one line for a status bar: the plan's limits or today's spend, and the cache.",
    "dashboard": "Open the dashboard.",
    "doctor": "Check the set-up and name the fix for each fault.",
    "retrieve": "Print the text that a mode cut, given its marker.",
    "mcp": "Serve the MCP tools on standard input and output.",
    "filters": "List, test, verify and trust output filters.",
    "models": "Download and list LLMLingua-2 models.",
    "keys": "Make, list and revoke keys to the proxy and its control port.",
    "cert": "Locate, install and make the certificate authority.",
    "recipes": "Print the set-up steps for a client.",
    "env": "Print the exports that send a shell through a running proxy.",
    "mitmdump": "Run plain mitmdump with the addon loaded.",
    "script": "Print the script that plain mitmproxy loads.",
    "database": "Copy the data folder into a shared PostgreSQL database.",
    "purge": "Delete stored conversations and records.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        command: click.Command = getattr(import_module(f"tersewire.addon.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(VERBS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # `--mcp` is OmniRoute's spelling of the verb.
        return super().parse_args(ctx, ["mcp", *args[1:]] if args[:1] == ["--mcp"] else args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (UserError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tersewire")
def main() -> None:
    """Lower an LLM agent's bill without losing a fact: tersewire run -- claude"""
    system.print_any_character()
