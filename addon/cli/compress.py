"""`tersewire compress`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from tersewire.addon.cli.options import config_option, mode_option, store_options
from tersewire.addon.wire.limits import MAX_REQUEST_BYTES

if TYPE_CHECKING:
    from tersewire.addon.bill.records import CallRecord
    from tersewire.addon.replay.offline import Pair


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--command", default="", metavar="CMD", help="The command that printed it, which chooses the filter.")
@mode_option
@click.option("--explain", is_flag=True, help="Also say what each engine did.")
@click.option("--quiet", "-q", is_flag=True, help="Print only the text.")
@store_options
@config_option
def compress(
    file: BinaryIO, command: str, mode: str | None, explain: bool, quiet: bool, data_dir: Path, config: Path | None
) -> None:
    """Print what the model would be sent for one output, read from FILE or standard input.

    The saving goes to standard error. Example: pytest 2>&1 | tersewire compress --command pytest --mode rtk
    """
    from tersewire.addon.bill.wording import printable
    from tersewire.addon.replay import offline
    from tersewire.addon.retrieval.ccr import Ccr
    from tersewire.addon.settings import LiveSettings
    from tersewire.addon.store import open_store
    from tersewire.engines.rtk import RtkConfig, library

    content = file.read(MAX_REQUEST_BYTES + 1)
    request = offline.request_after_command(command, content.decode("utf-8-sig", "replace"))
    settings = LiveSettings(store := open_store(data_dir), config)
    planner = settings.state().planner
    plan = planner.plan_named(mode) if mode else None
    with closing(store), offline.Rehearsal(settings, plan) as rehearsal:
        rewrite = rehearsal.rewrite(request)
        if rewrite.record.skip_reason == "too_large":
            raise click.ClickException(f"The proxy compresses no request over {MAX_REQUEST_BYTES // 2**20} MiB.")
        pair = offline.pairs(rewrite)[-1]
        click.echo(content if pair.sent.text == pair.original else pair.sent.text.encode(), nl=False)
        if (cited := pair.sent.cited) and not Ccr(store, settings).put(request.principal, cited)["stored"]:
            click.echo("\nThe original is over the limits in ccrStore, so its marker can't be redeemed.", err=True)
    if not quiet:
        gap = "" if pair.sent.text.endswith("\n") or not pair.sent.text else "\n"
        click.echo(gap + _summary(pair, _choice(rewrite.record), explain), err=True)
        rtk = RtkConfig.model_validate(planner.settings.of_engine("rtk"))
        for problem in library.diagnostics(data_dir, Path.cwd(), rtk):
            click.echo(printable(problem), err=True)


def _choice(record: "CallRecord") -> str:
    """The settings may single out the model that stands in for the user's, which nobody would guess."""
    name = f"Combo {record.combo_id}" if record.combo_id else f"Mode {record.mode}"
    if record.skip_reason == "excluded":
        return f"{name} (as for {record.provider}/{record.model}, which is excluded)"
    return f"{name} (as set for {record.provider}/{record.model})" if record.source == "routing-override" else name


def _summary(pair: "Pair", choice: str, explain: bool) -> str:
    from tersewire.addon.bill import tokens
    from tersewire.addon.store.amounts import percent

    sent = pair.sent
    before, after = tokens.count(pair.original), tokens.count(sent.text) + sent.image_tokens
    engines = ", ".join(step.engine for step in sent.steps if step.chars_saved)
    saving = f"{before:,} -> {after:,} tokens, {percent(before - after, before)}% fewer, by {engines}"
    lines = [f"{choice}, kind of text {sent.kind}: {saving if engines else f'{before:,} tokens, unchanged'}."]
    if sent.images:
        lines.append(f"Images go beside this text: {len(sent.images)}.")
    for step in sent.steps if explain else ():
        rules = ", ".join(f"{rule} x{count}" for rule, count in step.rules.items())
        outcome = f"{step.chars_saved:,} characters saved" if step.status == "ran" else step.status
        why = step.reason.replace("_", " ") or rules
        lines.append(f"  {step.engine}: {outcome}{f' ({why})' if why else ''}")
    return "\n".join(lines)
