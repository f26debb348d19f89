"""Finds the rows of a table that a sample must not miss. The ionizer and the accessibility filter share it."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

type Fields = Mapping[Hashable, str]
type _Column = list[tuple[int, str]]  # the rows that have a field, and its text in each

_TROUBLE = re.compile(
    r"(?<![a-z])(?:fail(?:ed|ure|ing)?|fatal|critical|panic|denied|refused|rejected|declined|invalid|expired|overdue"
    r"|timed?[ _-]?out|unhealthy|unavailable|crash(?:ed)?)(?![a-z])|(?:error|exception)(?![a-z])"
    r"|错误|失败|エラー|ошибка"
)
_VARIABLE = re.compile(r"\b[0-9a-f]{8}[0-9a-f-]*+\b|\d++(?:[.,:]\d++)*+")
_AMOUNT = re.compile(r"[$€£¥]? ?(-?\d[\d,]{0,30}(?:\.\d{1,30})?(?:[eE][+-]?\d{1,3})?) ?(?:[$€£¥%]|[a-zA-Z]{1,3})?")
_SAMPLE_CHARS = 200
_RARE_SHARE = 0.02
_FAR_OUT = 3  # Tukey's outer fences, in interquartile ranges


@dataclass(frozen=True, slots=True)
class Unusual:
    """Indexes of rows. Each list starts with those that matter most."""

    novel: list[int]  # the first row with each field, each value of a category and each wording of trouble
    rare: list[int]  # rows with a field or value that few have, or with a number far from the others
    troubled: list[int]  # rows that speak of an error


def find(rows: Sequence[Fields]) -> Unusual:
    columns: dict[Hashable, _Column] = defaultdict(list)
    for index, row in enumerate(rows):
        for key, text in row.items():
            columns[key].append((index, text[:_SAMPLE_CHARS]))
    kinds: list[list[int]] = []  # sets of rows that are alike in one respect
    troubled: set[int] = set()
    far_out: list[int] = []
    for column in columns.values():
        kinds.append([index for index, _ in column])
        by_text: dict[str, list[int]] = defaultdict(list)
        for index, text in column:
            by_text[text].append(index)
        by_template: dict[str, list[int]] = defaultdict(list)
        for text, indexes in by_text.items():
            by_template[_VARIABLE.sub("0", text)] += indexes
        kinds += _categories(by_text, len(rows)) or _categories(by_template, len(rows))
        trouble = [indexes for template, indexes in by_template.items() if _TROUBLE.search(template.lower())]
        if sum(map(len, trouble)) < len(rows) or len(trouble) > 1:  # what every row says is no news
            kinds += trouble
            troubled.update(index for indexes in trouble for index in indexes)
        far_out += _far_out(by_text, len(column))
    kinds.sort(key=len)
    few = max(2, len(rows) * _RARE_SHARE)
    rare = far_out + [index for indexes in kinds if len(indexes) <= few for index in indexes]
    return Unusual(list(dict.fromkeys(map(min, kinds))), list(dict.fromkeys(rare)), sorted(troubled))


def _categories(groups: dict[str, list[int]], rows: int) -> list[list[int]]:
    """The groups, if a few of them hold nearly all rows. Otherwise the field is a name or an id, and none is odd."""
    sizes = sorted(map(len, groups.values()), reverse=True)
    usual = sum(size for size in sizes[: max(4, min(12, rows // 8))] if size > 2)
    return list(groups.values()) if usual >= sum(sizes) * 0.9 else []


def _far_out(by_text: dict[str, list[int]], count: int) -> list[int]:
    numbers = sorted(_numbers(by_text))
    if len(numbers) < max(8, count * 0.8):
        return []
    low, high = numbers[len(numbers) // 4][0], numbers[len(numbers) * 3 // 4][0]
    distances = [(max(low - number, number - high), index) for number, index in numbers]
    far = sorted((pair for pair in distances if pair[0] > (high - low) * _FAR_OUT), key=lambda pair: -pair[0])
    return [index for _, index in far[: max(2, int(count * _RARE_SHARE))]]


def _numbers(by_text: dict[str, list[int]]) -> Iterator[tuple[float, int]]:
    for text, indexes in by_text.items():
        if (amount := _AMOUNT.fullmatch(text)) and math.isfinite(number := float(amount[1].replace(",", ""))):
            yield from ((number, index) for index in indexes)
