import pytest

from threadkeep_local.embedder import LocalEmbedder


def test_the_multilingual_model_gives_the_vectors_that_its_makers_library_does():
    texts = ["Mi beagle se llama Galleta.", "我养的是什么狗？", "17乘23等于多少？", "long " * 2000]
    beagle, dog, arithmetic, long = LocalEmbedder("local-multilingual").embed(texts)
    # From sentence-transformers 5.3.0.
    assert beagle[:6].tolist() == pytest.approx([0.0117, -0.0322, 0.0100, 0.0419, -0.1038, -0.0426], abs=0.001)
    assert beagle @ dog > beagle @ arithmetic + 0.2
    assert long @ long == pytest.approx(1)
