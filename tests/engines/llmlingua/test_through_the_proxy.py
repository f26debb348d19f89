import shutil

from support.proxy import eventually
from support.talk import Talk

SENTENCE = "The server really just needs memory, and we do not restart the cluster unless billing is very well. "


def test_the_mode_prunes_a_long_message_once(serve, provider, onnx_folder, tmp_path):
    shutil.copytree(onnx_folder, tmp_path / "data" / "models" / "llmlingua" / "multilingual")
    proxy = serve("--mode", "llmlingua")

    def pruned():
        """Until the model has loaded, text may pass."""
        talk = Talk(proxy, provider)
        talk.finish()
        talk.messages[-1]["content"] = SENTENCE * 90
        talk.finish()
        return talk if provider.last.history[-1].text != SENTENCE * 90 else None

    talk = eventually(pruned)
    sent = provider.last.history[-1].text
    assert sent.count("really") < 90 == sent.count(" not ") == sent.count(" unless ")
    proxy.restart()
    talk.finish()
    assert provider.last.history[2].text == sent
