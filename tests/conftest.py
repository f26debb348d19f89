import os

from hypothesis import settings

os.environ["HF_HUB_OFFLINE"] = "1"  # or a test of the llmlingua mode would start a real download

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
