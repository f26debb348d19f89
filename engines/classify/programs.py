"""What a shell command line prints, judged by the programs in it."""

import math
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from tersewire.engines.blocks import Kind
from tersewire.engines.classify import shell
from tersewire.engines.classify.launchers import inner_script, launched
from tersewire.engines.classify.origin import Origin, read_of
from tersewire.engines.classify.shell import Pipeline, Simple

MAX_COMMAND_CHARS = 200_000
_MAX_NESTING = 4
_MAX_STAGES = 8


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SILENT = _names(
    "cd pushd popd export unset set source . true false : sleep wait exit mkdir rm cp mv touch chmod ln kill trap local"
    " read test [ [[ for case esac done fi } shift return break continue"
)
_LABELS = _names("echo printf")
# Given a file these print its lines; given a pipe they pass on what comes through.
_READERS = _names(
    "cat head tail sed gsed awk gawk nl bat batcat less more tac cut sort uniq tr pr fold expand column paste comm"
    " strings xxd od hexdump base64 iconv dd zcat bzcat xzcat tee type get-content gc select-object"
)
_SEARCHERS = _names("grep egrep fgrep zgrep ggrep rg ag ack ugrep ast-grep findstr select-string")
_CHOOSERS = _names("cat head tail sed awk cut sort uniq tac tee less more")
_LISTERS = _names("ls find fd fdfind tree eza exa dir locate get-childitem")
_REPORTERS = _names(
    "pytest unittest tox nox mypy pyright flake8 pylint jest vitest mocha playwright tsc eslint biome rspec phpunit"
    " golangci-lint gcc g++ cc clang javac rustc mvn mvnw gradle gradlew ctest cmake ninja"
)
_TASK_RUNNERS = _names("npm pnpm yarn bun deno go cargo dotnet swift mix make just mise turbo nx ruff node")
_REPORTING_TASK = re.compile(r"(?:^| |--)(?:test|lint|build|check|typecheck|vet|clippy)\b(?!\.)")
_DATA_PRINTERS = _names("curl wget http xh gh glab aws gcloud az jq")
_ASKS_FOR_JSON = re.compile(
    r"(?:^| )(?:--?json\b|(?:-o|-f|--[\w-]*(?:format|output|reporter))[ =]?json)|^(?:\w+ )?inspect "
)
_LOOP = re.compile(r"(?:^|[;&|(\n'\"])\s*+do\s")
_JSON_PRINTERS = _names("jq yq json.tool")
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*|py|node|bun|deno|tsx|ruby|perl|php")
_SCRIPT_READS = re.compile(r"\bopen\(|read_text|readFile|readTextFile|File\.read|getsource|file_get_contents|Bun\.file")
_SCRIPT_PARSES = re.compile(r"json\.load|JSON\.parse|yaml\.|tomllib|csv\.")
_SUBSTITUTED_READ = re.compile(r"(?:[$<]\(|`)\s*(?:<|(?:cat|sed|head|tail|awk|grep|rg|git show)\b)")
_SOURCE_URL = re.compile(r"raw\.githubusercontent\.com|/raw/|vnd\.github(?:\.v3)?\.raw")
_SEARCH_VALUED = "-e -f -A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --max-count --sort"
_ONE_FILE = re.compile(
    r"[^*?${\n]*\w\.\w+|/var/log/\w*log|(?:\S*/)?(?:[A-Z]\w*file|README|LICENSE|\.env|\.\w+(?:rc|ignore))"
)
_VALUED = {"head": "-n -c", "tail": "-n -c", "nl": "-b -w -s -v -n", "cut": "-d -f -c", "bat": "-r -l --line-range"}


@dataclass(frozen=True, slots=True)
class Printer:
    """One pipeline that prints."""

    program: str  # its first command, without launchers
    kind: Kind
    label: str | None  # the line that it prints, if it is an `echo` of plain words
    is_plain: bool  # no stage after the first makes new text of what it is given
    whole_below: float  # a shorter output, in lines, is all that the program printed


@lru_cache(maxsize=128)  # a result is classified again whenever a later one may refer to it
def origin_of_command(command: str) -> Origin:
    if len(command) > MAX_COMMAND_CHARS:
        return Origin(Kind.FILE, command=command)
    pipelines = _pipelines(command)
    origins = [_of_pipeline(stages) for stages in pipelines if not _is_label(stages)]
    programs = tuple(" | ".join(shlex.join(stage.words) for stage in stages) for stages in pipelines)
    return replace(_together(origins), command=command, programs=programs)


def printers_of(command: str) -> list[Printer]:
    """In the order in which they print. Under a loop each counts twice, since it may run any number of times."""
    if len(command) > MAX_COMMAND_CHARS:
        return []
    printers = [
        Printer(
            shlex.join(stages[0].words),
            Kind.OUTPUT if _is_label(stages) else _of_pipeline(stages).kind,
            _label(stages),
            all(stage.words[0] in _CHOOSERS or stage.words[0] in _SEARCHERS for stage in stages[1:]),
            min(map(_passes_whole_below, stages[1:]), default=math.inf),
        )
        for stages in _pipelines(command)
    ]
    return printers * 2 if _LOOP.search(command) else printers


@lru_cache(maxsize=4)  # `classify` and then RTK ask about the same command
def _pipelines(command: str) -> list[Pipeline]:
    return list(_printing(command, 0))


def _printing(command: str, depth: int) -> Iterator[Pipeline]:
    """The pipelines that print, without their launchers."""
    for pipeline in shell.parse(command):
        if pipeline[-1].redirected:
            continue
        found: list[Pipeline] = [[]]  # a script may hold several, and later stages take what each of them prints
        for stage in pipeline:
            words = launched(stage.words)
            if words and depth < _MAX_NESTING and (script := inner_script(words, stage.heredoc)):
                inner = list(_printing(script, depth + 1)) or [[]]
                found = [*found[:-1], found[-1] + inner[0], *inner[1:]]
            elif words and (words[0] not in _SILENT or stage.input_file):
                found[-1].append(replace(stage, words=words, input_file=stage.input_file or _piped_names(stage)))
                for earlier in found[:-1]:
                    earlier += found[-1][-1:] if len(earlier) < _MAX_STAGES else ()
        yield from (stages for stages in found if stages and not _edits_in_place(stages[-1].words))


def _label(stages: Pipeline) -> str | None:
    name, *words = stages[0].words
    text = " ".join(words)
    return text if len(stages) == 1 and name == "echo" and not re.search(r"^-[neE]+ |[$`\\\n]", text) else None


def _passes_whole_below(stage: Simple) -> float:
    name, *arguments = stage.words
    if name == "tee" or (name == "cat" and not arguments):
        return math.inf
    lines = re.fullmatch(r"(?:-(?:n ?)?(\d{1,9}))?", " ".join(arguments)) if name in ("head", "tail") else None
    return int(lines[1] or 10) if lines else 0


def _piped_names(stage: Simple) -> str:
    return "*" if "xargs" in stage.words else ""


def _edits_in_place(words: list[str]) -> bool:
    return words[0] in ("sed", "gsed", "perl") and any(re.fullmatch(r"-[0pE]*i(?:\.\w+)?", word) for word in words)


def _is_label(stages: Pipeline) -> bool:
    """An `echo` that only sets the other outputs apart."""
    words = stages[0].words
    shows_a_read = _SUBSTITUTED_READ.search(text := " ".join(words)) or re.search(r"\$\{?(?:line|content)", text)
    return len(stages) == 1 and words[0] in _LABELS and not shows_a_read


def _together(origins: list[Origin]) -> Origin:
    if len(origins) == 1:
        return origins[0]
    kinds = {origin.kind for origin in origins}
    reads = [origin for origin in origins if origin.kind in (Kind.FILE, Kind.LOG_FILE)]
    if reads:
        same_path = len({origin.path for origin in origins}) == 1
        kind = Kind.LOG_FILE if kinds == {Kind.LOG_FILE} else Kind.FILE
        return Origin(kind, reads[0].path if same_path else "", all(read.numbered for read in reads))
    if Kind.SEARCH in kinds:
        numbered = all(origin.numbered for origin in origins if origin.kind is Kind.SEARCH)
        return Origin(Kind.FILE) if Kind.DIFF in kinds else Origin(Kind.SEARCH, numbered=numbered)
    if Kind.DIFF in kinds:
        return Origin(Kind.DIFF)
    if kinds == {Kind.LISTING}:
        return Origin(Kind.LISTING)
    reports = bool(origins) and all(origin.reports for origin in origins)
    return Origin(Kind.OUTPUT, reports=reports, fetches=any(origin.fetches for origin in origins))


def _of_pipeline(stages: Pipeline) -> Origin:
    origin = _of_source(stages[0])
    for stage in stages[1:]:
        origin = _through(stage, origin)
    return origin


def _of_source(stage: Simple) -> Origin:
    name, arguments = stage.words[0].lower(), stage.words[1:]
    if name in _READERS:
        return read_of(_files(stage), _numbers_lines(name, arguments))
    if name in _SEARCHERS:
        return _of_search(name, arguments)
    if name == "git":
        return _of_git(arguments)
    if name in _LISTERS:
        runs = next((at for at, word in enumerate(arguments) if word in ("-exec", "-execdir", "-x", "--exec")), None)
        if runs is None or name not in ("find", "fd", "fdfind") or not (words := launched(arguments[runs + 1 :])):
            return Origin(Kind.LISTING)
        return (
            Origin(Kind.FILE) if inner_script(words, "") or words[0] in _LISTERS - {"ls"} else _of_source(Simple(words))
        )
    if name in ("diff", "colordiff", "sdiff"):
        return Origin(Kind.DIFF)
    if _may_print_a_file(name, stage):
        return Origin(Kind.FILE)
    reports = name in _REPORTERS or (name in _TASK_RUNNERS and bool(_REPORTING_TASK.search(" ".join(arguments[:3]))))
    # What an API or `--json` gives is data.
    prints_data = name in _DATA_PRINTERS or bool(_ASKS_FOR_JSON.search(" ".join(arguments)))
    return Origin(Kind.OUTPUT, reports=reports or prints_data, fetches=prints_data and not reports)


def _may_print_a_file(name: str, stage: Simple) -> bool:
    text = " ".join(stage.words[1:])
    if name in _JSON_PRINTERS:
        return name != "jq" or _asks_for_a_layout(stage) or _operands(stage.words[1:], "")[:1] == ["."]
    if _INTERPRETER.fullmatch(name):
        script = text + stage.heredoc
        filters_lines = name in ("perl", "ruby") and re.match(r"-\w*[np]", text)
        return bool(filters_lines or (_SCRIPT_READS.search(script) and not _SCRIPT_PARSES.search(script)))
    if name in _DATA_PRINTERS:
        return bool(_SOURCE_URL.search(text) or re.match(r"s3 cp \S+ -(?: |$)|storage cat |gist view ", text))
    return name in _LABELS or (name == "unzip" and text.startswith("-p")) or (name == "tar" and "O" in text[:6])


def _asks_for_a_layout(stage: Simple) -> bool:
    return "--indent" in stage.words or "--tab" in stage.words


def _through(stage: Simple, piped: Origin) -> Origin:
    """What is left of a pipe's content after one more stage."""
    name, arguments = stage.words[0].lower(), stage.words[1:]
    if stage.input_file:
        return _of_source(stage)
    if name in _SEARCHERS:
        if piped.kind is Kind.FILE and not piped.numbered:
            return _of_search(name, arguments, is_piped=True)
        return piped
    if name == "base64" or (name in _JSON_PRINTERS and _asks_for_a_layout(stage)):
        return Origin(Kind.FILE)
    if name in _READERS:
        holds_file_lines = piped.kind in (Kind.FILE, Kind.LOG_FILE)
        if holds_file_lines and _numbers_lines(name, arguments):
            return replace(piped, numbered=True)
        return replace(piped, numbered=False) if name in ("cut", "awk", "uniq", "sort", "tr") else piped
    if name in _JSON_PRINTERS or _INTERPRETER.fullmatch(name):
        # It may print what it was given, so a file stays a file unless it is queried.
        queried = name == "jq" and not _may_print_a_file(name, stage)
        is_data = queried or (name in _JSON_PRINTERS and piped.reports)
        return (
            Origin(Kind.FILE)
            if piped.kind is Kind.FILE and not queried
            else Origin(Kind.OUTPUT, reports=is_data, fetches=is_data)
        )
    return Origin(Kind.OUTPUT)


def _of_search(name: str, arguments: list[str], is_piped: bool = False) -> Origin:
    """Without names and numbers before them, hits are just lines of a file, which could pass for either."""
    if _has_option(arguments, "l", "--files", "--files-with-matches", "--files-without-match"):
        return Origin(Kind.LISTING)
    numbered = _has_option(arguments, "n", "--line-number", "--vimgrep")
    operands = _operands(arguments, _SEARCH_VALUED)
    files = operands if "-e" in arguments or "-f" in arguments else operands[1:]
    # Only a recursive search takes a folder, so one bare name is a file: `grep cc Makefile`.
    is_recursive = name not in ("grep", "egrep", "fgrep") or any(
        _has_option(arguments, each, "--recursive") for each in "rR"
    )
    is_one_name = not is_recursive and len(files) == 1 and not re.search(r"[*?${]", files[0])
    names_none = (
        is_piped or is_one_name or _has_option(arguments, "h", "--no-filename") or _ONE_FILE.fullmatch("\n".join(files))
    )
    if names_none and not _has_option(arguments, "H", "--with-filename", "--vimgrep"):
        kind = read_of(files).kind
        if kind is Kind.LOG_FILE or not numbered:
            return Origin(kind)
    return Origin(Kind.SEARCH, numbered=numbered)


def _of_git(arguments: list[str]) -> Origin:
    verb, *rest = arguments or [""]
    if verb == "grep":
        return _of_search("git", ["-H", *rest] if "-h" not in rest else rest)
    if verb in ("ls-files", "ls-tree"):
        return Origin(Kind.LISTING)
    blobs = [blob[1] for word in rest if (blob := re.fullmatch(r"(?:[^-:][^:]*|:\d)?:([^/].*)", word))]
    if verb in ("blame", "annotate", "cat-file") or (verb == "show" and blobs):
        return read_of(blobs)
    return Origin(Kind.OUTPUT)  # whether it printed a patch shows in the text


def _files(stage: Simple) -> list[str]:
    name, *arguments = stage.words
    operands = _operands(arguments, _VALUED.get(name, "-F -v" if name.endswith("awk") else ""))
    scripts = max(1, arguments.count("-e")) if name.endswith(("sed", "awk")) else 0
    return operands[scripts:] + ([stage.input_file] if stage.input_file else [])


def _operands(arguments: list[str], valued_options: str) -> list[str]:
    valued = valued_options.split()
    return [word for before, word in pairwise(["", *arguments]) if not word.startswith("-") and before not in valued]


def _numbers_lines(name: str, arguments: list[str]) -> bool:
    if name.endswith("awk"):
        return any(re.search(r"print(?:f[^,]*,)?[ (]*F?NR\b", word) for word in arguments)
    return name == "nl" or (name in ("cat", "bat", "batcat") and _has_option(arguments, "n", "--number"))


def _has_option(arguments: list[str], letter: str, *long: str) -> bool:
    """A short option counts alone or in a cluster, up to the first letter there that takes a value."""
    cluster = re.compile(rf"-(?:(?![tTgefm])[A-Za-z])*{letter}[A-Za-z]*\d*")
    return any(word in long or cluster.fullmatch(word) for word in arguments)
