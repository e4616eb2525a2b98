"""Threads as spreadsheets and data frames write them."""

import json

import pytest

from fallax.errors import InputError
from fallax.thread_schema import Post
from fallax.threads.formats import parse_thread

POSTS = [Post("1", None, "It is."), Post("2", "1", "No.")]


@pytest.mark.parametrize(
    "text",
    [
        '[{"ID": 1, "Text": "It is."}, {"ID": 2, "Parent": 1, "Text": "No."}]',
        '[{"id": 1, "text": "It is."}, {"id": 2, "Parent": 1, "text": "No.", "author_id": 7}]',
        '[{"id": 1, "parent": NaN, "text": "It is."}, {"id": 2, "parent": 1.0, "text": "No."}]',
    ],
    ids=["headings", "a-platform's-field", "empty-cell"],
)
def test_it_reads_the_same_as_a_clean_file(text):
    assert parse_thread(text).posts == POSTS


def test_nested_replies_are_never_dropped_in_silence():
    post = {"id": 1, "text": "It is.", "Replies": [{"id": 2, "text": "No."}]}
    with pytest.raises(InputError, match="has replies inside it"):
        parse_thread(json.dumps(post))
