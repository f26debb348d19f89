"""`rtkConfig`. The keys and defaults are OmniRoute's; the intensity `lossless` is ours."""

from typing import Literal

from pydantic import Field

from tersewire.engines.contract import Config


class RtkConfig(Config):
    enabled: bool = Field(False, description="OmniRoute's; no effect here, as choosing RTK enables it.")
    intensity: Literal["lossless", "minimal", "standard", "aggressive"] = Field(
        "minimal", description="`lossless` only regroups and counts; each of the others cuts more than the last."
    )
    apply_to_tool_results: bool = Field(True, description="Filter what tools return.")
    apply_to_code_blocks: bool = Field(
        False, description="Filter fenced blocks in the user's and the model's messages."
    )
    apply_to_assistant_messages: bool = Field(False, description="Filter output that the model's own messages hold.")
    enabled_filters: list[str] = Field([], max_length=1000, description="Use only these filters. Empty means all.")
    disabled_filters: list[str] = Field([], max_length=1000, description="Leave alone what these filters would take.")
    max_lines_per_result: int = Field(
        120, ge=0, le=100_000, description="Past this many lines, the least telling ones are cut. 0 means no limit."
    )
    max_chars_per_result: int = Field(
        12_000, ge=0, le=10_000_000, description="The same limit in characters. 0 means no limit."
    )
    deduplicate_threshold: int = Field(3, ge=2, le=100, description="This many equal lines in a row become one.")
    custom_filters_enabled: bool = Field(True, description="Load the project's filter files and your global ones.")
    trust_project_filters: bool = Field(False, description="Load a project's filter files without a recorded hash.")
    raw_output_retention: Literal["never", "failures", "always"] = Field(
        "never", description="When to save an output that was shortened, with secrets redacted."
    )
    raw_output_max_bytes: int = Field(1_048_576, ge=1024, le=100_000_000, description="The most saved of one output.")
    raw_output_max_files: int = Field(100_000, ge=1, le=10_000_000, description="The most outputs kept.")
    raw_output_max_age_days: int = Field(30, ge=1, le=3650, description="How long a saved output is kept.")
    enable_grouping: bool = Field(False, description="Cut runs of lines that differ only in numbers and ids.")
    grouping_threshold: int = Field(3, ge=2, le=100, description="The shortest run that grouping cuts.")
    strip_code_comments: bool = Field(False, description="Cut whole-line comments from fenced code in messages.")
    preserve_docstrings: bool = Field(True, description="Keep documentation comments when comments are cut.")
    enable_renderers: bool = Field(
        False, description="Reduce a diff to its changed lines, and a plan or a passing test run to its summary."
    )
