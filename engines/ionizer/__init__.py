"""Samples very large JSON arrays. What it leaves is still JSON, for headroom to tabulate, and a notice of the cut."""

from collections import defaultdict
from dataclasses import dataclass

from pydantic import Field

from tersewire.engines.blocks import Block
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.headroom import documents
from tersewire.engines.headroom.syntax import column_name
from tersewire.engines.headroom.values import Value, minified
from tersewire.engines.ionizer.sample import choose

_MIN_SHARE_CUT = 0.1  # less than this is not worth a gap in the data


class IonizerConfig(Config):
    threshold: int = Field(200, ge=1, le=1_000_000, description="Arrays of more rows than this are sampled.")
    target_rows: int = Field(50, ge=1, le=100_000, description="How many rows a sample aims at.")


@dataclass(slots=True)
class _Cut:
    """The arrays sampled at one path."""

    arrays: int = 0
    kept: int = 0
    total: int = 0
    unusual_left_out: int = 0

    def notice(self, path: str, marker: str) -> str:
        place = f" of {self.arrays} arrays" if self.arrays > 1 else ""
        place += f" at {path}" if path else ""
        left_out = f"; {self.unusual_left_out} more unusual or error rows not shown" if self.unusual_left_out else ""
        redeem = f"; full → {marker}" if marker else ""
        how = "first, last, unusual and an even spread"
        return f"[ionizer: kept {self.kept}/{self.total} rows{place} ({how}){left_out}{redeem}]"


class _Sampler:
    def __init__(self, config: IonizerConfig) -> None:
        self.config = config
        self.cuts: dict[str, _Cut] = defaultdict(_Cut)

    def rows(self, rows: list[Value], path: str) -> list[Value]:
        if len(rows) > self.config.threshold and all(isinstance(row, dict | list) for row in rows):
            sample = choose(rows, self.config.target_rows)
            if len(sample.indexes) <= len(rows) * (1 - _MIN_SHARE_CUT):
                cut = self.cuts[path]
                cut.arrays += 1
                cut.kept += len(sample.indexes)
                cut.total += len(rows)
                cut.unusual_left_out += sample.unusual_left_out
                rows = [rows[index] for index in sample.indexes]
        return [self.value(row, path + "[]") for row in rows]

    def value(self, value: Value, path: str) -> Value:
        if isinstance(value, list):
            return self.rows(value, path)
        if isinstance(value, dict):
            return {
                key: self.value(item, f"{path}.{column_name((key[:80],))}") if isinstance(item, dict | list) else item
                for key, item in value.items()
            }
        return value


def compress(block: Block, config: IonizerConfig, _context: Context) -> Outcome | Skipped:
    if skipped := documents.reason_to_skip(block):
        return skipped
    if block.text.count("{") + block.text.count("[") <= config.threshold:
        return Skipped("below_threshold")
    pieces: list[str] = []
    arrays = 0
    for piece in documents.split(block):
        if isinstance(piece, str):
            pieces.append(piece)
            continue
        source, values = piece
        sampler = _Sampler(config)
        sampled = sampler.rows(values, "") if len(values) > 1 else [sampler.value(values[0], "")]
        notices = [cut.notice(path, block.marker) for path, cut in sampler.cuts.items()]
        text = "\n".join([*map(minified, sampled), *notices]) if notices else source
        if len(text) < len(source):
            arrays += sum(cut.arrays for cut in sampler.cuts.values())
        pieces.append(min(source, text, key=len))
    return Outcome("".join(pieces), {"sample": arrays}) if arrays else Skipped("below_threshold")


ENGINE = Engine(
    "ionizer",
    13,
    IonizerConfig,
    compress,
    "Samples very large JSON arrays, keeping their ends and their unusual rows.",
    cuts=lambda _config: True,
)
