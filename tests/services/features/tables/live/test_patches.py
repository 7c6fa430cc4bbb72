import json

import jsonpatch
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from msgspec.json import encode

from services.features.tables.live import patches

LONG = "x" * 200
keys = st.sampled_from(["a", "b", "", "~1", "a/b", '"\\', "é\n", "0", "-"])
leaves = st.sampled_from([None, True, False, 0, 1, 1.5, 10**60, "", LONG])
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner), max_leaves=12
)
documents = st.fixed_dictionaries({"same": st.just(LONG), "value": values})


def patch(old, new):
    return [json.loads(operation) for operation in patches.between(encode(old), encode(new), b"")]


@settings(max_examples=300, deadline=None)
@given(documents, documents)
@example({"list": [LONG, 1, 2, 3]}, {"list": [LONG, True]})
@example({"list": [LONG]}, {"list": [LONG, 1, 2]})
@example({"a/b": {"~1": LONG, '"': 0, "gone": 1}}, {"a/b": {"~1": LONG, '"': False, "new": None}})
def test_a_patch_turns_any_document_into_any_other(old, new):
    assume(encode(old) != encode(new))
    patched = jsonpatch.apply_patch(old, patch(old, new))
    assert json.dumps(patched, sort_keys=True) == json.dumps(new, sort_keys=True)  # as 1 == True


def test_it_names_only_what_changed_unless_the_whole_is_shorter():
    old = {"seats": [{"name": LONG, "stack": 5}], "numbers": list(range(50))}
    new = {"seats": [{"name": LONG, "stack": 6}], "numbers": list(range(1, 51))}
    assert patch(old, new) == [
        {"op": "replace", "path": "/seats/0/stack", "value": 6},
        {"op": "replace", "path": "/numbers", "value": new["numbers"]},
    ]
