"""`tersewire doctor --live`: states the price, asks, runs the checks, and prints a table for a bug report."""

import os
import platform
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path

import click

from tersewire.addon.bill.wording import printable
from tersewire.addon.cli.doctor.live_checks import Check, Result, checks_for
from tersewire.addon.cli.doctor.live_provider import Line, NoAnswerError, Provider
from tersewire.addon.wire.usage import Usage
from tersewire.sdk import Tersewire

# The SDKs' own base URL, the path below it, and a cheap model that has all that is checked.
_PROVIDERS = {
    "anthropic": ("https://api.anthropic.com", "/v1/messages", "claude-sonnet-5-5"),
    "openai": ("https://api.openai.com/v1", "/responses", "gpt-5.4-mini"),
}
_BASE_URL = re.compile(r"https?://[\w.\[\]:-]+(?:/[!-~]*)?", re.IGNORECASE)


def check_live(models: Sequence[str], is_agreed: bool) -> bool:
    """Says whether no check failed. The user's own data folder and settings play no part."""
    providers = list(_providers(models))
    if not providers:
        raise click.ClickException("Set ANTHROPIC_API_KEY or OPENAI_API_KEY to the API key that is to pay for this.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tersewire-", ignore_cleanup_errors=True)))
        (config := folder / "settings.yaml").write_text("toolsOnDemand: true\n", encoding="utf-8")
        tersewire = stack.enter_context(Tersewire(config=config, data_dir=folder / "data"))
        lines = [stack.enter_context(closing(Line(provider, tersewire))) for provider in providers]
        for line in lines:
            price = _price(line.provider, [check.uses(line) for check in checks_for(line.provider.name)])
            click.echo(f"This sends made-up text to {_where(line.provider)}, for about {price}.", err=True)
        if any(provider.name == "anthropic" for provider in providers):
            click.echo("It takes about seven minutes, since a cache must lapse.", err=True)
        if not is_agreed:
            click.confirm("Go on?", abort=True, err=True)
        tables = [[row for check in checks_for(line.provider.name) for row in _rows(check, line)] for line in lines]
    click.echo(f"Tersewire {version('tersewire')}, Python {platform.python_version()}, {platform.system()}")
    for line, rows in zip(lines, tables, strict=True):
        click.echo(f"\n{_where(line.provider)}, for {_price(line.provider, line.usages)}:\n")
        click.echo("| Check | Result | Detail |\n|---|---|---|")
        for question, (verdict, detail) in rows:
            click.echo(f"| {question} | {verdict} | {printable(detail).replace('|', '/')} |")
    return not any(verdict == "FAIL" for rows in tables for _, (verdict, _) in rows)


def _providers(models: Sequence[str]) -> Iterator[Provider]:
    """Those that have a key or, if any models are named, those of the models."""
    named = {"anthropic" if "claude" in model.lower() else "openai": model.strip() for model in models}
    for name, (default_url, path, default_model) in _PROVIDERS.items():
        key_variable, url_variable = f"{name.upper()}_API_KEY", f"{name.upper()}_BASE_URL"
        key, url = os.environ.get(key_variable, "").strip(), os.environ.get(url_variable, "").strip() or default_url
        if name not in named and (named or not key):
            continue
        if not re.fullmatch(r"[!-~]+", key):
            raise click.ClickException(f"{key_variable} does not hold an API key.")
        if "sk-ant-oat" in key:
            raise click.ClickException(f"{key_variable} holds a subscription's login, on which we make no calls.")
        if not _BASE_URL.fullmatch(url):
            raise click.ClickException(f"{url_variable} must be a URL such as {default_url}.")
        yield Provider(name, url.rstrip("/") + path, key, named.get(name, default_model))


def _rows(check: Check, line: Line) -> list[tuple[str, Result]]:
    results: list[Result] = []
    try:
        results.extend(check.run(line))  # which keeps those from before an error
    except NoAnswerError as error:
        results.append(("FAIL", str(error)))
    results += [("unclear", "Not reached.")] * (len(check.questions) - len(results))
    return list(zip(check.questions, results, strict=True))


def _where(provider: Provider) -> str:
    """A private host's name is not for a public report."""
    host = f"api.{provider.name}.com" if provider.is_makers_own else f"the host in {provider.name.upper()}_BASE_URL"
    return printable(f"{provider.model} at {host}")


def _price(provider: Provider, usages: list[Usage]) -> str:
    if (dollars := provider.dollars(usages)) is None:
        return f"{sum(usage.prompt + usage.output for usage in usages):,} tokens, which have no list price"
    return f"${dollars:.3f}"
