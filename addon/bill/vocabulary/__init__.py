"""OpenAI's o200k_base vocabulary, shipped because tiktoken would otherwise download it. See LICENSE.txt."""
