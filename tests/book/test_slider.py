import matplotlib.pyplot as plt
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from riskbook.book.slider import slider


def test_only_the_starting_frame_shows_and_labels_stay_text():
    figure = plt.figure(figsize=(1, 1))
    frames = {"<5%": "<p>low</p>", '"high"': [figure, pd.DataFrame({"a": [1]})]}
    widget = BeautifulSoup(slider("<b>Cut", frames, start='"high"', caption="A & <i>").data, "html.parser")
    (shown,) = widget.select(".slider-frame:not([hidden])")
    assert shown.img["alt"] == '<b>Cut: "high". A & <i>'
    assert shown.table is not None
    assert (widget.input["value"], widget.input["max"]) == ("1", "1")
    assert not widget.select("b, i")
    assert not plt.fignum_exists(figure.number)


def test_start_must_be_a_frame():
    with pytest.raises(ValueError, match="not one of"):
        slider("Cut", {"5%": ""}, start="0.05")


def test_jupyterlab_is_told_to_leave_the_arrow_keys_to_the_slider():
    handle = BeautifulSoup(slider("Cut", {"5%": ""}).data, "html.parser").input
    assert handle.has_attr("data-lm-suppress-shortcuts")
