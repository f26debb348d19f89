"""`tersewire doctor --live`: states the price, asks, runs the checks, and prints a table for a bug report."""

import os
import platform
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path

import click
import httpx2

from tersewire.addon.bill.price_table import PERIOD_SECONDS, look_up
from tersewire.addon.bill.wording import printable
from tersewire.addon.cli.doctor.live_checks import Result, checks_for
from tersewire.addon.cli.doctor.live_provider import NoAnswerError, Provider
from tersewire.addon.store.folders import DATABASE_VARIABLE
from tersewire.addon.wire.usage import Usage
from tersewire.sdk import Tersewire

# The SDKs' own base URL, the path below it, and a cheap model that has all that is checked.
_PROVIDERS = {
    "anthropic": ("https://api.anthropic.com", "/v1/messages", "claude-sonnet-5-5"),
    "openai": ("https://api.openai.com/v1", "/responses", "gpt-5.4-mini"),
}
_BASE_URL = re.compile(r"https?://[\w.\[\]:-]+(?:/[!-~]*)?", re.IGNORECASE)


def check_live(models: Sequence[str], is_agreed: bool) -> bool:
    """Says whether no check failed. The user's own data folder, database and settings play no part."""
    os.environ.pop(DATABASE_VARIABLE, None)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tersewire-", ignore_cleanup_errors=True)))
        (config := folder / "settings.yaml").write_text("toolsOnDemand: true\n", encoding="utf-8")
        tersewire = stack.enter_context(Tersewire(config=config, data_dir=folder / "data"))
        providers = [stack.enter_context(closing(each)) for each in _providers(models, tersewire)]
        if not providers:
            raise click.ClickException(
                "Set ANTHROPIC_API_KEY or OPENAI_API_KEY to the API key that is to pay for this."
            )
        for provider in providers:
            price = _price(provider, [check.uses for check in checks_for(provider)])
            click.echo(f"This sends made-up text to {_where(provider)}, for about {price}.", err=True)
        if any(provider.name == "anthropic" for provider in providers):
            click.echo("It takes about seven minutes, since a cache must lapse.", err=True)
        if not is_agreed:
            click.confirm("Go on?", abort=True, err=True)
        tables = [list(_rows(provider)) for provider in providers]
    click.echo(f"Tersewire {version('tersewire')}, Python {platform.python_version()}, {platform.system()}")
    for provider, rows in zip(providers, tables, strict=True):
        click.echo(f"\n{_where(provider)}, for {_price(provider, provider.usages)}:\n")
        click.echo("| Check | Result | Detail |\n|---|---|---|")
        for question, (verdict, detail) in rows:
            click.echo(f"| {question} | {verdict} | {printable(detail).replace('|', '/')} |")
    return not any(verdict == "FAIL" for rows in tables for _, (verdict, _) in rows)


def _providers(models: Sequence[str], tersewire: Tersewire) -> Iterator[Provider]:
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
        yield Provider(name, url.rstrip("/") + path, key, named.get(name, default_model), tersewire)


def _rows(provider: Provider) -> Iterator[tuple[str, Result]]:
    for check in checks_for(provider):
        results: list[Result] = []
        try:
            results.extend(check.run(provider))  # which keeps those from before an error
        except NoAnswerError as error:
            results.append(("FAIL", str(error)))
        results += [("unclear", "Not reached.")] * (len(check.questions) - len(results))
        yield from zip(check.questions, results, strict=True)


def _where(provider: Provider) -> str:
    """A private host's name is not for a public report."""
    host = httpx2.URL(provider.url).host
    named = host if host == f"api.{provider.name}.com" else f"the host in {provider.name.upper()}_BASE_URL"
    return printable(f"{provider.model} at {named}")


def _price(provider: Provider, usages: list[Usage]) -> str:
    schedule = look_up((provider.name, provider.model, (), int(time.time() // PERIOD_SECONDS * PERIOD_SECONDS)))
    if not (schedule and schedule[0][1]):
        return f"{sum(usage.prompt + usage.output for usage in usages):,} tokens, which have no list price"
    rates = schedule[0][1][0][1]
    kinds = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
    dollars = sum(getattr(usage, kind) * rates.get(kind, rates["input"]) for usage in usages for kind in kinds) / 1e6
    return f"${dollars:.3f}"
