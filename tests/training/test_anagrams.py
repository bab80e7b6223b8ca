from dataclasses import replace

import numpy as np
import pytest
from support import picture

pytest.importorskip("cv2")

from marksight import Reader
from marksight.training.anagrams import Anagrams
from marksight.training.material import Material


def site_of(text):
    photo, material = picture(text, height=24).convert("L"), Material()
    (mark,) = Reader().read(photo)
    material.add(photo, [(text, np.array(mark.quad))])
    return material.scenes[0]


@pytest.mark.parametrize("text", ["HB-JWK", "N48275"])
def test_an_anagram_reads_as_its_label_and_keeps_the_prefix(text):
    anagrams, rng, reader = Anagrams.of(site_of(text)), np.random.default_rng(0), Reader()
    drawn = [anagrams.draw(rng) for _ in range(6)]
    assert len({site.text for site in drawn}) > 2
    for site in drawn:
        assert sorted(site.text) == sorted(text) and site.text[0] == text[0]
        assert reader.read(site.pixels)[0].text == site.text


def test_a_label_with_more_characters_than_gaps_gives_none():
    site = site_of("N48275")
    assert Anagrams.of(replace(site, text="N482758")) is None
