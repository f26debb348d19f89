"""Writes a model for llama.cpp, of the real architecture. It reads a token for each byte, and only ever says "k"."""

import sys

import gguf
import numpy as np

WIDTH = 32
SPECIAL = ["<unk>", "<s>", "</s>"]
TOKENS = [*SPECIAL, *(f"<0x{byte:02X}>" for byte in range(256))]
TEMPLATE = (
    "{% for tool in tools or [] %}{{ tool | tojson }}\n{% endfor %}"
    "{% for message in messages %}{{ message.role }}: {{ message.content }}"
    "{% for call in message.tool_calls or [] %}<call>{{ call.function | tojson }}</call>{% endfor %}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant: {% endif %}"
)

writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_context_length(65536)
writer.add_embedding_length(WIDTH)
writer.add_feed_forward_length(WIDTH)
writer.add_block_count(1)
writer.add_head_count(1)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_tokenizer_model("llama")
writer.add_token_list(TOKENS)
writer.add_token_types([gguf.TokenType.CONTROL if token in SPECIAL else gguf.TokenType.BYTE for token in TOKENS])
writer.add_chat_template(TEMPLATE)

output = np.zeros((len(TOKENS), WIDTH), np.float32)
output[len(SPECIAL) + ord("k")] = 1
writer.add_tensor("output.weight", output)
writer.add_tensor("token_embd.weight", np.ones_like(output))
for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
    writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
    writer.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
